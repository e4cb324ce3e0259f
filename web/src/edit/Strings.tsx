import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { about, apiURL, readLines, request } from "../lib/api";
import { useLoad, useSize } from "../lib/hooks";
import { reasonOf } from "../lib/messages";
import { linkTo, routeTo, type Route } from "../lib/route";
import type { GameString } from "../lib/types";
import { counted, grouped, hex, nameOf } from "../lib/words";
import { jot, jotting, steps } from "../lib/workplace";
import { Damage, Empty, Segments, Select, Spinner } from "../shell/controls";
import { Rows } from "../shell/Rows";
import { isOverridden } from "./steps";
import { bytesOf, charset, endingOf, placeOfString, spelled, translate, unspelled } from "./translations";
import { optionOf } from "./WaysOut";

interface Item {
  key: string;
  file: string;
  string: GameString;
}

type Line = { path: string; strings: GameString[]; warnings: string[] } | { end: true; truncated: boolean };

const keyOf = (file: string, string: GameString): string => `string ${JSON.stringify([file, placeOfString(string)])}`;

async function findStrings(url: string, signal: AbortSignal): Promise<{ items: Item[]; warnings: string[] }> {
  const [items, warnings]: [Item[], string[]] = [[], []];
  for await (const lines of readLines<Line>(await request(url, { signal }))) {
    for (const line of lines) {
      if ("end" in line) {
        if (line.truncated) warnings.unshift("There are more strings; open a folder or a file for the rest");
        return { items, warnings };
      }
      for (const string of line.strings) items.push({ key: keyOf(line.path, string), file: line.path, string });
      warnings.push(...line.warnings.map((warning) => `${nameOf(line.path)}: ${warning}`));
    }
  }
  throw new Error("The search broke off.");
}

interface RowProps {
  item: Item;
  translation: string;
  refused: boolean;
  onCommit: () => void;
  onMove: (by: number) => void;
}

function Row({ item: { key, file, string }, translation, refused, onCommit, onMove }: RowProps): JSX.Element {
  const applied = spelled(translation, string.text);
  const typed = jotting(key) ?? applied;
  const [size, room = 0] = [bytesOf(unspelled(typed, string.text)), string.room];
  const state = refused || size > room ? "refused" : typed !== applied ? "typed" : applied ? "applied" : undefined;
  const onKeyDown = (event: KeyboardEvent): void => {
    const by = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!by && event.key !== "Escape")) return;
    event.preventDefault();
    if (!by) return jot(key);
    onCommit();
    onMove(by);
  };
  return (
    <div class="string-row" data-state={state}>
      <div class="source">
        <code title={string.text}>
          {spelled(string.text)}
          {endingOf(string.text) && <i title="The line end is kept">↵</i>}
        </code>
        <small>
          <a tabIndex={-1} {...linkTo(routeTo(file))}>
            {nameOf(file)}
          </a>
          {[`0x${hex(string.offset)}`, ...(string.used_by ?? []), string.signed && "signed"]
            .filter(Boolean)
            .map((detail) => ` · ${detail}`)}
        </small>
      </div>
      <label>
        <input
          data-key={key}
          aria-label={`Translation of ${spelled(string.text)}`}
          aria-invalid={state === "refused"}
          value={typed}
          autocomplete="off"
          autocapitalize="off"
          onInput={({ currentTarget: { value } }) => jot(key, value === applied ? undefined : value)}
          onBlur={onCommit}
          onKeyDown={onKeyDown}
        />
        <small title="Bytes taken, of those that there is room for">
          {size}/{room}
        </small>
      </label>
    </div>
  );
}

function Charset(): JSX.Element | null {
  const choices = ["ascii", ...(optionOf("charset", "text")?.choices ?? [])].filter(Boolean);
  if (about.settings?.charset) return null;
  return (
    <Select
      label="Character set"
      value={charset()}
      choices={[...new Set(choices)].map((name) => [name, `Charset: ${name}`])}
      onChange={(name) => jot("charset", name)}
    />
  );
}

interface Committing {
  /** Writes what is typed for a string into the game. */
  commit: (item: Item) => Promise<void>;
  /** The refusals of what is still typed, the latest last. */
  standing: [key: string, refusal: string][];
}

function useCommitting(items?: Item[]): Committing {
  const [refusals, setRefusals] = useState<ReadonlyMap<string, string>>(new Map());
  const tried = useRef(new Map<string, string>());
  const commit = async ({ key, file, string }: Item): Promise<void> => {
    const typed = jotting(key);
    if (typed === undefined || tried.current.get(key) === charset() + typed) return;
    tried.current.set(key, charset() + typed);
    const refusal = await translate(file, string, unspelled(typed, string.text));
    if (!refusal) tried.current.delete(key);
    if (!refusal && jotting(key) === typed) jot(key);
    setRefusals((old) => {
      const now = new Map(old);
      now.delete(key); // so that the latest comes last
      return refusal ? now.set(key, refusal) : now;
    });
  };
  // What was typed and never got in, perhaps for want of this character set, gets another try.
  useLayoutEffect(() => items?.forEach((item) => void commit(item)), [items]);
  return { commit, standing: [...refusals].filter(([key]) => jotting(key) !== undefined) };
}

/** The strings of the programs and unknown files at or below a path, each with a field for its translation. */
export function Strings({ route }: { route: Route }): JSX.Element {
  const parameters: Record<string, string> = charset() === "ascii" ? {} : { charset: charset() };
  const basis = JSON.stringify([
    apiURL("strings", { ...route, edits: "" }, parameters),
    steps.value.filter((step) => step.action !== "translate"),
  ]);
  const { value: found, error, stale } = useLoad(basis, (signal) => findStrings(apiURL("strings", route, parameters), signal));
  const translations = useMemo(() => {
    const standing = steps.value.filter((step) => step.strings && !isOverridden(step, steps.value));
    return new Map(
      standing.flatMap((step) => step.strings?.map((string) => [keyOf(step.path, string), string.translation] as const) ?? []),
    );
  }, [steps.value]);

  const [filter, setFilter] = useState("");
  const [show, setShow] = useState<"" | "open" | "done">("");
  // It is not sifted again with each translation, or the row would go from under the user's hands.
  const shown = useMemo(() => {
    const fits = ({ key, string }: Item): boolean =>
      `${string.text} ${translations.get(key) ?? ""}`.toLowerCase().includes(filter.toLowerCase());
    return found?.items.filter((item) => fits(item) && (!show || translations.has(item.key) === (show === "done"))) ?? [];
  }, [found, filter, show]);

  const { commit, standing } = useCommitting(found?.items);

  const box = useRef<HTMLDivElement>(null);
  const stacked = useSize(box).width < 560;
  const [cursor, setCursor] = useState({ index: -1 });
  useLayoutEffect(() => {
    const item = shown[cursor.index];
    const inputs = [...(box.current?.querySelectorAll("input") ?? [])];
    if (item) inputs.find((input) => input.dataset.key === item.key)?.focus();
  }, [cursor]);
  const draw = (item: Item, index: number): JSX.Element => (
    <Row
      key={item.key}
      item={item}
      translation={translations.get(item.key) ?? ""}
      refused={standing.some(([key]) => key === item.key)}
      onCommit={() => void commit(item)}
      onMove={(by) => setCursor({ index: index + by })}
    />
  );
  const [refusedKey = "", refusal] = standing.at(-1) ?? [];
  const needsCharset = refusal?.includes("charset=");
  // The message takes room from the rows, perhaps that of the one which is being typed in.
  useLayoutEffect(() => box.current?.querySelector(".string-row:focus-within")?.scrollIntoView({ block: "nearest" }), [refusal]);
  const done = found?.items.filter(({ key }) => translations.has(key)).length ?? 0;
  return (
    <div class="view strings" ref={box} data-stacked={stacked || undefined} aria-busy={stale}>
      <div class="sieve">
        <input aria-label="Filter strings" placeholder="Filter" value={filter} onInput={(event) => setFilter(event.currentTarget.value)} />
        <Segments
          label="Show"
          value={show}
          choices={[
            ["", "All"],
            ["open", "To do"],
            ["done", "Done"],
          ]}
          onChange={setShow}
        />
      </div>
      {found && found.warnings.length > 0 && (
        <ul class="notes warning outcome">
          {found.warnings.slice(0, 200).map((warning) => (
            <li>{warning}</li>
          ))}
        </ul>
      )}
      {shown.length > 0 ? (
        <Rows count={shown.length} height={stacked ? 88 : 54} reveal={cursor.index}>
          {(first, end) => shown.slice(first, end).map((item, i) => draw(item, first + i))}
        </Rows>
      ) : error ? (
        <Empty icon="failed" title="The strings cannot be found">
          {error}
        </Empty>
      ) : found ? (
        <Empty icon="text" title={found.items.length > 0 ? "Nothing matches" : "No strings were found"}>
          {found.items.length === 0 && "They are looked for in programs and unknown files. A text file is edited on its own page."}
        </Empty>
      ) : (
        <div class="grow">
          <Spinner />
        </div>
      )}
      <Damage error={refusal && `“${jotting(refusedKey) ?? ""}”: ${reasonOf(refusal)}`}>{needsCharset && <Charset />}</Damage>
      <div class="bar">
        <span class="status grow">{found ? `${grouped(done)} of ${counted(found.items.length, "string")} translated` : "Searching…"}</span>
        {!needsCharset && <Charset />}
      </div>
    </div>
  );
}
