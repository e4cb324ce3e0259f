import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { apiURL, getJSON } from "../lib/api";
import { indexAt, useKeys, useLoad } from "../lib/hooks";
import { adjust, go, linkTo, type Route } from "../lib/route";
import type { Block, CodeLine } from "../lib/types";
import { counted, hex } from "../lib/words";
import { Damage, Empty, Segments, Spinner } from "../shell/controls";
import { Rows } from "../shell/Rows";

const tokens = /("(?:[^"\\]|\\.)*")|(\/\/.*|\/\*.*?\*\/|(?<=^|\s)[@;#] .*)|\b(if|else|while|do|for|switch|case|default|break|continue|return|goto)\b|(?<![\w.])(-?0x[\da-f]+|-?\d+)\b/gi;
const tokenClasses = ["string", "comment", "keyword", "number"];

/** Colours a line and makes its links. Both are worked out for each character, as a link may lie inside a comment. */
function decorate({ text, links = [] }: CodeLine, route: Route): ComponentChildren {
  const marks = Array<string | number>(text.length).fill("");
  for (const match of text.matchAll(tokens)) marks.fill(tokenClasses[match.slice(1).findIndex(Boolean)] ?? "", match.index, match.index + match[0].length);
  for (const { start, end, address } of links) marks.fill(address, start, end);
  const starts = [...marks.keys()].filter((at) => marks[at] !== marks[at - 1]);
  return starts.map((start, i) => {
    const [mark, piece] = [marks[start], text.slice(start, starts[i + 1])];
    return typeof mark === "number" ? <a {...linkTo({ ...route, address: hex(mark) })}>{piece}</a> : <span class={mark}>{piece}</span>;
  });
}

function Lines({ block, address, route }: { block: Block; address: number; route: Route }): JSX.Element {
  const url = apiURL("code", route, { address: block.address, ...(route.code === "pseudo" && { pseudo: "" }) });
  const { value, error, stale } = useLoad(url, async (signal) => ({ url, ...(await getJSON<{ lines: CodeLine[] }>(url, signal)) }));
  if (!value) return error ? <Empty icon="failed" title="This cannot be listed">{error}</Empty> : <Spinner />;
  const { lines } = value;
  const nearest = stale || address === block.address ? -1 : lines.reduce((best, line) => (line.address <= address ? Math.max(best, line.address) : best), -1);
  return (
    <Rows key={value.url} class="code" tabIndex={0} count={lines.length} height={20} memory={value.url} reveal={lines.findIndex((line) => line.address === nearest)}>
      {(first, end) =>
        lines.slice(first, end).map((line) => (
          <div class="code-line" aria-current={line.address === nearest}>
            <span class="address">{hex(line.address, 8)}</span>
            {route.code !== "pseudo" && <span class="address word">{line.bytes}</span>}
            <code>{decorate(line, route)}</code>
          </div>
        ))
      }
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
  const block = blocks[indexAt(starts, address)];
  const at = block ? listed.indexOf(block) : -1;
  const step = (by: number) => (): void => {
    const next = listed[at + by];
    if (next) go({ ...route, address: hex(next.address) });
  };
  useKeys({ ",": step(-1), ".": step(1) });
  if (!value) return error ? <Empty icon="failed" title="The program cannot be listed">{error}</Empty> : <Spinner />;
  if (!block) return <Empty icon="other" title="The program holds no code">{value.error}</Empty>;
  return (
    <>
      <Damage error={value.error} />
      <div class="split">
        <div class="list functions">
          <input aria-label="Find a function" placeholder="Find a function"
            spellcheck={false} value={filter} onInput={(event) => setFilter(event.currentTarget.value)} />
          <Rows count={listed.length} height={24} reveal={at}>
            {(from, end) =>
              listed.slice(from, end).map((other) => (
                <a class="row" title={other.name} aria-current={other === block} {...linkTo({ ...route, address: hex(other.address) })}>
                  <span class="grow">{other.name}</span>
                  {other.kind !== "function" && <small>{other.kind}</small>}
                </a>
              ))
            }
          </Rows>
        </div>
        <div class="view">
          <Lines block={block} address={address} route={route} />
          <div class="bar">
            <Segments label="Listing" value={route.code} choices={[["", "Assembly"], ["pseudo", "Pseudocode"]]} onChange={(code) => adjust({ code })} />
            <span class="status grow">{block.name} · {counted(block.size, "byte")}</span>
            <span class="status">{counted(blocks.filter(({ kind }) => kind === "function").length, "function")}</span>
          </div>
        </div>
      </div>
    </>
  );
}
