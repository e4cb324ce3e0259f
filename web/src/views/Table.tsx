import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { route } from "../lib/route";
import type { Table } from "../lib/types";
import { counted } from "../lib/words";
import { Rows } from "../shell/Rows";
import { cut } from "./Text";

const natural = new Intl.Collator("en", { numeric: true });

function compareCells(a = "", b = ""): number {
  return Number(a) - Number(b) || natural.compare(a, b);
}

/** Returns the width of a column in letters, with room for its arrow and a gap. */
function widthOf({ columns, rows }: Table, column: number): number {
  const [arrow, gap, widest] = [2, 4, 80];
  const longest = rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), (columns[column]?.length ?? 0) + arrow);
  return Math.min(longest, widest) + gap;
}

function drawRow(cells: string[]): JSX.Element {
  return (
    <div class="cells" role="row">
      {cells.map((cell) => (
        <span role="cell" title={cell}>
          {cell}
        </span>
      ))}
    </div>
  );
}

export function TableView({ table }: { table: Table }): JSX.Element {
  const [order, setOrder] = useState({ column: -1, direction: 1 });
  const { column, direction } = order;
  const rows = useMemo(
    () => (column < 0 ? table.rows : table.rows.toSorted((a, b) => direction * compareCells(a[column], b[column]))),
    [table, order],
  );
  const widths = useMemo(() => table.columns.map((_, i) => `${widthOf(table, i)}ch`), [table]);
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
      <Rows
        class="table"
        role="table"
        tabIndex={0}
        style={{ "--widths": widths.join(" ") }}
        count={rows.length}
        height={28}
        reveal={Number(route.value.line) - 1}
        header={header}
      >
        {(first, end) => rows.slice(first, end).map(drawRow)}
      </Rows>
      <div class="bar">
        <span class="status">
          {counted(rows.length, "row")}
          {table.truncated && cut}
        </span>
      </div>
    </>
  );
}
