import type { ComponentChildren, JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { apiURL, getJSON } from "../lib/api";
import { useKeys, useLoad } from "../lib/hooks";
import { indexAt } from "../lib/numbers";
import { adjust, go, linkTo, type Route } from "../lib/route";
import type { Block, CodeLine } from "../lib/types";
import { counted, hex } from "../lib/words";
import { Damage, Empty, Segments, Spinner } from "../shell/controls";
import { Rows } from "../shell/Rows";

/** The patterns that colour a listing, by their classes. */
const tokenPatterns = {
  string: /"(?:[^"\\]|\\.)*"/,
  comment: /\/\/.*|\/\*.*?\*\/|(?<=^|\s)[@;#] .*/,
  keyword: /\b(?:if|else|while|do|for|switch|case|default|break|continue|return|goto)\b/,
  number: /(?<![\w.])(?:-?0x[\da-f]+|-?\d+)\b/,
};
const tokenClasses = Object.keys(tokenPatterns);
const tokens = new RegExp(
  Object.values(tokenPatterns)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "gi",
);

/** Where the listing stands. Lines may share an address, so `line` can say which is meant. It is -1 if it does not. */
interface Spot {
  address: number;
  line: number;
}

function spotText({ address, line }: Spot): string {
  return line < 0 ? hex(address) : `${hex(address)}:${line}`;
}

/** Returns the line for a spot. Pseudocode has no line for most instructions, and its addresses do not rise. */
function lineAt(lines: CodeLine[], { address, line }: Spot, pseudo: boolean): number {
  if (lines[line]?.address === address) return line;
  const distance = (other: CodeLine): number => (pseudo || other.address <= address ? Math.abs(other.address - address) : Infinity);
  const least = lines.reduce((best, other) => Math.min(best, distance(other)), Infinity);
  return lines.findIndex((other) => distance(other) === least);
}

/** Colours a line and makes its links. Both are worked out for each character, as a link may lie inside a comment. */
function decorate({ text, links = [] }: CodeLine, link: (address: number, name: string) => JSX.Element): ComponentChildren {
  const marks = Array<string | number>(text.length).fill("");
  for (const match of text.matchAll(tokens)) {
    const kind = tokenClasses[match.slice(1).findIndex(Boolean)] ?? "";
    marks.fill(kind, match.index, match.index + match[0].length);
  }
  for (const { start, end, address } of links) marks.fill(address, start, end);
  const starts = [...marks.keys()].filter((at) => marks[at] !== marks[at - 1]);
  return starts.map((start, i) => {
    const [mark, piece] = [marks[start], text.slice(start, starts[i + 1])];
    return typeof mark === "number" ? link(mark, piece) : <span class={mark}>{piece}</span>;
  });
}

/** Returns the line that is being read, if the user has scrolled away from the current one. */
function spotInSight(view: HTMLElement | null): Spot | undefined {
  const list = view?.querySelector(".code");
  if (!list) return undefined;
  const { top, bottom, height } = list.getBoundingClientRect();
  const rows = [...list.querySelectorAll<HTMLElement>(".code-line")];
  const topOf = (row: HTMLElement): number => row.getBoundingClientRect().top;
  const current = rows.some((row) => row.ariaCurrent === "true" && topOf(row) >= top && topOf(row) < bottom);
  const eye = list.scrollTop === 0 ? top : top + height / 3;
  const row = current ? undefined : rows.find((other) => topOf(other) >= eye);
  return row && { address: Number(row.dataset.address), line: Number(row.dataset.line) };
}

interface LinesProps {
  block: Block;
  spot: Spot;
  route: Route;
  /** Changes with each jump, even one to where the listing stands. */
  visit: number;
  onLeave: (from: Spot) => void;
}

function Lines({ block, spot, route, visit, onLeave }: LinesProps): JSX.Element {
  const pseudo = route.code === "pseudo";
  const url = apiURL("code", route, { address: block.address, ...(pseudo && { pseudo: "" }) });
  const { value, error, stale } = useLoad(url, async (signal) => ({ url, ...(await getJSON<{ lines: CodeLine[] }>(url, signal)) }));
  const lines = value?.lines ?? [];
  const labels = useMemo(() => new Map(lines.map(({ text }, line) => [/^\s*(\w+):/.exec(text)?.[1], line])), [value]);
  const current = useMemo(() => (stale ? -1 : lineAt(lines, spot, pseudo)), [value, stale, spot.address, spot.line]);
  if (!value)
    return error ? (
      <Empty icon="failed" title="This cannot be listed">
        {error}
      </Empty>
    ) : (
      <Spinner />
    );
  const draw = (line: CodeLine, number: number): JSX.Element => {
    const link = (address: number, name: string): JSX.Element => {
      const target = { address, line: pseudo ? (labels.get(name) ?? -1) : -1 };
      return <a {...linkTo({ ...route, address: spotText(target) }, () => onLeave({ address: line.address, line: number }))}>{name}</a>;
    };
    return (
      <div class="code-line" aria-current={number === current} data-address={line.address} data-line={number}>
        <span class="address">{hex(line.address, 8)}</span>
        {!pseudo && <span class="address word">{line.bytes}</span>}
        <code>{decorate(line, link)}</code>
      </div>
    );
  };
  return (
    <Rows key={`${value.url} ${visit}`} class="code" tabIndex={0} count={lines.length} height={20} memory={value.url} reveal={current}>
      {(first, end) => lines.slice(first, end).map((line, i) => draw(line, first + i))}
    </Rows>
  );
}

export function Code({ route }: { route: Route }): JSX.Element {
  const url = apiURL("functions", route);
  const { value, error } = useLoad(url, (signal) => getJSON<{ blocks: Block[]; error: string }>(url, signal));
  const blocks = value?.blocks ?? [];
  const [filter, setFilter] = useState("");
  const listed = useMemo(() => blocks.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase())), [value, filter]);
  const starts = useMemo(() => blocks.map((block) => block.address), [value]);
  const first = blocks.find(({ name }) => name === "main") ?? blocks.find(({ kind }) => kind === "function");
  const address = route.address ? parseInt(route.address, 16) : (first?.address ?? 0);
  const spot = { address, line: Number(route.address.split(":")[1] ?? -1) };
  const block = blocks[indexAt(starts, address)];
  const at = block ? listed.indexOf(block) : -1;

  const view = useRef<HTMLDivElement>(null);
  const [visit, setVisit] = useState(0);
  /** Notes where a jump starts, for Back to return to. */
  const leave = (from = spotInSight(view.current)): void => {
    if (from) adjust({ address: spotText(from) });
    setVisit(visit + 1);
  };
  const switchTo = (code: string): void => adjust({ code, address: hex((spotInSight(view.current) ?? spot).address) });
  const step = (by: number) => (): void => {
    const next = listed[at + by];
    if (!next) return;
    leave();
    go({ ...route, address: hex(next.address) });
  };
  useKeys({ ",": step(-1), ".": step(1) });
  if (!value)
    return error ? (
      <Empty icon="failed" title="The program cannot be listed">
        {error}
      </Empty>
    ) : (
      <Spinner />
    );
  if (!block)
    return (
      <Empty icon="other" title="The program holds no code">
        {value.error}
      </Empty>
    );
  return (
    <>
      <Damage error={value.error} />
      <div class="split">
        <div class="list functions">
          <input
            aria-label="Find a function"
            placeholder="Find a function"
            spellcheck={false}
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          <Rows count={listed.length} height={24} reveal={at}>
            {(from, end) =>
              listed.slice(from, end).map((other) => (
                <a
                  class="row"
                  title={other.name}
                  aria-current={other === block}
                  {...linkTo({ ...route, address: hex(other.address) }, () => leave())}
                >
                  <span class="grow">{other.name}</span>
                  {other.kind !== "function" && <small>{other.kind}</small>}
                </a>
              ))
            }
          </Rows>
        </div>
        <div class="view" ref={view}>
          <Lines block={block} spot={spot} route={route} visit={visit} onLeave={leave} />
          <div class="bar">
            <Segments
              label="Listing"
              value={route.code}
              choices={[
                ["", "Assembly"],
                ["pseudo", "Pseudocode"],
              ]}
              onChange={switchTo}
            />
            <span class="status grow">
              {block.name} · {counted(block.size, "byte")}
            </span>
            <span class="status">{counted(blocks.filter(({ kind }) => kind === "function").length, "function")}</span>
          </div>
        </div>
      </div>
    </>
  );
}
