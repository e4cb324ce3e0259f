import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { apiURL, getJSON, learnFormat, readAs, readingOf, saveFrom, wholeGame, type Place } from "../lib/api";
import { useLoad } from "../lib/hooks";
import { go, routeTo, type Route } from "../lib/route";
import type { Findings, Format, Guess, NodeInfo } from "../lib/types";
import { counted } from "../lib/words";
import { describe, descriptions, hold, jot, jotting, type Description } from "../lib/workplace";
import { Damage, Empty, Select, Spinner } from "../shell/controls";
import { Members } from "../views/Members";
import { Preview } from "../views/Preview";
import { tell } from "./actions";
import { CodeArea } from "./CodeArea";

const blank = `format("mine", "My format")

def read(f):
    size = f.u32("size")
    member(f.at(4, 4), "first")
`;

const draftOf = (path: string): string => `description ${path}`;

/** Puts the settings that the user has tuned into a guess's description. One that has no place in it goes in a comment. */
function tunedDescription({ description = "", set = {} }: Guess, settings: string[]): string {
  let text = description;
  for (const setting of settings) {
    const [, key = "", value = ""] = /^(?:[\w-]+\.)?([\w-]+)=(.*)$/.exec(setting) ?? [];
    if (Object.entries(set).some(([name, usual]) => name.split(".").at(-1) === key && usual === value)) continue;
    const spelled = /^\d+$/.test(value) ? value : JSON.stringify(value);
    // The offset is N in `(f.at(N)`, and any other setting is a named argument.
    const argument = key === "offset" ? /(?<=\(f\.at\()\d+(?=\))/ : new RegExp(`(?<=\\b${key}=)(\\d+|"[^"]*")`);
    text = argument.test(text) ? text.replace(argument, () => spelled) : `${text}    # Tuned, and yet to be put in: ${key}=${spelled}\n`;
  }
  return text;
}

/** Opens the editor of a file's description with a guess, as the user has tuned it. */
export function startDescription(path: string, guess: Guess, settings: string[]): void {
  jot(draftOf(path), tunedDescription(guess, settings));
  go(routeTo(path, { view: "describe" }));
}

interface Trial {
  description: Description;
  place: Place;
  node: NodeInfo;
}

async function tryOut(route: Route, text: string, signal: AbortSignal): Promise<Trial> {
  await new Promise((resolve) => setTimeout(resolve, 250)); // for the next key
  const id = await hold(new Blob([text]), signal);
  const { format, error } = await getJSON<{ format?: Format; error: string }>(apiURL("description", wholeGame(), { id }), signal);
  if (!format) throw new Error(error);
  learnFormat(format);
  const place = readAs(route, { using: id });
  return { description: { id, text, format }, place, node: await getJSON<NodeInfo>(apiURL("node", place), signal) };
}

function Result({ trial: { node, place }, onOpen }: { trial: Trial; onOpen: () => void }): JSX.Element {
  if (node.media.length === 1) return <Preview place={place} bare />;
  if (node.container || node.media.length > 1) return <Members place={place} onOpen={onOpen} />;
  return <Empty icon="other" title="It gives no members or media yet" />;
}

function download({ text, format }: Description): void {
  const url = URL.createObjectURL(new Blob([text]));
  saveFrom(url, `${format.id}.star`);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

function Editor({ route, start, starts }: { route: Route; start: string; starts: [title: string, text: string][] }): JSX.Element {
  const draft = draftOf(route.path);
  const text = jotting(draft) ?? start;
  const { value, error, stale } = useLoad(apiURL("node", readAs(route)) + text, (signal) => tryOut(route, text, signal));
  // While a line is half typed, the last result that could be had stays.
  const [trial, setTrial] = useState<Trial>();
  useLayoutEffect(() => value && setTrial(value), [value]);
  const ready = stale ? undefined : value?.description;
  const inUse = ready !== undefined && readingOf(route)?.using === ready.id;
  const keep = (description = ready): void => {
    if (!description) return;
    describe(route.path, description);
    if (description.text === text) jot(draft);
  };
  const restart = (choice: string): void => {
    const before = jotting(draft);
    jot(draft, starts[Number(choice)]?.[1]);
    if (before !== undefined) tell("Started anew", ["Undo", () => jot(draft, before)]);
  };
  return (
    <div class="view describe">
      <div class="pair">
        <section class="view" aria-label="Description">
          <CodeArea label="Description" text={text} onInput={(to) => jot(draft, to)} onApply={keep} />
        </section>
        <section class="view result" aria-label="Result" data-stale={Boolean(error) || undefined}>
          <h3>Result {trial && trial.node.media.length > 1 && <small>{counted(trial.node.media.length, "part")}</small>}</h3>
          {trial ? <Result trial={trial} onOpen={() => keep(trial.description)} /> : !error && <Spinner />}
        </section>
      </div>
      <Damage error={error ?? (trial?.node.media.length === 1 ? "" : trial?.node.error)} />
      <div class="bar">
        <Select
          label="Start from"
          value=""
          choices={[["", "Start from…"], ...starts.map(([title], i) => [String(i), title] as const)]}
          onChange={restart}
        />
        <span class="grow" />
        <button
          class="button"
          value="star"
          disabled={!ready}
          title="For --using on the command line"
          onClick={() => ready && download(ready)}
        >
          Save as file
        </button>
        <button class="button primary" value="keep" disabled={!ready || inUse} onClick={() => keep()}>
          {inUse ? "In use" : "Open this way"}
        </button>
      </div>
    </div>
  );
}

/** A description of a file's format, with its result live beside it. */
export function Describe({ route }: { route: Route }): JSX.Element {
  const url = apiURL("guesses", readAs(route));
  const { value, error } = useLoad(url, (signal) => getJSON<Findings>(url, signal));
  const kept = descriptions.value.find(({ id }) => id === readingOf(route)?.using);
  const guessed = (value?.guesses ?? []).flatMap(({ title, description }, i): [string, string][] =>
    description ? [[`Guess ${i + 1}: ${title}`, description]] : [],
  );
  if (!kept && !value && !error && jotting(draftOf(route.path)) === undefined) return <Spinner />;
  return <Editor route={route} start={kept?.text ?? guessed[0]?.[1] ?? blank} starts={[...guessed, ["A blank description", blank]]} />;
}
