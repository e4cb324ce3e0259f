import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { route } from "../lib/route";
import type { Table } from "../lib/types";
import { counted } from "../lib/words";
import { Segments } from "../shell/controls";
import { Rows } from "../shell/Rows";

/** Up to this many lines are all in the page, where the browser can wrap, find and select them. */
const wholeLines = 5000;
const cut = " · only the start is shown; download it for the rest";

/** A text with a source is the listing of a program, which shows as that source first. */
export function TextView({ text, source, truncated }: { text: string; source?: string; truncated: boolean }): JSX.Element {
  const [form, setForm] = useState<"source" | "listing">("source");
  const shown = source && form === "source" ? source : text;
  const lines = useMemo(() => shown.replace(/\n$/, "").split("\n"), [shown]);
  const sought = Number(route.value.line);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "center" }), [sought]);
  const draw = (first: number, end: number): JSX.Element[] =>
    lines.slice(first, end).map((line, i) => <div class="line" data-number={first + i + 1} aria-current={first + i + 1 === sought}>{line}</div>);
  return (
    <>
      {lines.length <= wholeLines ? (
        <div ref={box} class="rows text wraps" tabIndex={0}>{draw(0, lines.length)}</div>
      ) : (
        <Rows class="text" tabIndex={0} count={lines.length} height={20} reveal={sought - 1}>{draw}</Rows>
      )}
      <div class="bar">
        {source && <Segments label="Form" value={form} choices={[["source", "Source"], ["listing", "Listing"]]} onChange={setForm} />}
        <span class="status">{counted(lines.length, "line")}{truncated && cut}</span>
      </div>
    </>
  );
}

const natural = new Intl.Collator("en", { numeric: true });

function compareCells(a = "", b = ""): number {
  return Number(a) - Number(b) || natural.compare(a, b);
}

export function TableView({ table }: { table: Table }): JSX.Element {
  const [order, setOrder] = useState({ column: -1, direction: 1 });
  const { column, direction } = order;
  const rows = useMemo(() => (column < 0 ? table.rows : table.rows.toSorted((a, b) => direction * compareCells(a[column], b[column]))), [table, order]);
  const widths = useMemo(
    () => table.columns.map((name, i) => `${Math.min(table.rows.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), name.length + 2), 80) + 4}ch`),
    [table],
  );
  const header = (
    <div class="cells head" role="row">
      {table.columns.map((name, i) => (
        <span role="columnheader">
          <button onClick={() => setOrder({ column: i, direction: i === column ? -direction : 1 })}>
            {name} {i === column && (direction > 0 ? "↑" : "↓")}
          </button>
        </span>
      ))}
    </div>
  );
  return (
    <>
      <Rows class="table" role="table" tabIndex={0} style={{ "--widths": widths.join(" ") }} count={rows.length} height={28} reveal={Number(route.value.line) - 1} header={header}>
        {(first, end) => rows.slice(first, end).map((row) => <div class="cells" role="row">{row.map((cell) => <span role="cell" title={cell}>{cell}</span>)}</div>)}
      </Rows>
      <div class="bar"><span class="status">{counted(rows.length, "row")}{table.truncated && cut}</span></div>
    </>
  );
}
