import type { HTMLAttributes, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { route } from "../lib/route";
import { counted } from "../lib/words";
import { Segments } from "../shell/controls";
import { Rows } from "../shell/Rows";

/** Up to this many lines are all in the page, where the browser can wrap, find and select them. */
const wholeLines = 5000;
export const cut = " · only the start is shown; download it for the rest";

export const linesOf = (text: string): string[] => text.replace(/\n$/, "").split("\n");

interface LinesProps {
  lines: string[];
  /** The index of a line to bring into view. */
  reveal: number;
  /** Returns the attributes that mark a line. */
  markOf: (index: number) => HTMLAttributes<HTMLDivElement>;
}

export function NumberedLines({ lines, reveal, markOf }: LinesProps): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void box.current?.children[reveal]?.scrollIntoView({ block: "center" }), [reveal]);
  const draw = (first: number, end: number): JSX.Element[] =>
    lines.slice(first, end).map((line, i) => (
      <div class="line" data-number={first + i + 1} {...markOf(first + i)}>
        {line}
      </div>
    ));
  if (lines.length <= wholeLines)
    return (
      <div ref={box} class="rows text wraps" tabIndex={0}>
        {draw(0, lines.length)}
      </div>
    );
  return (
    <Rows class="text" tabIndex={0} count={lines.length} height={20} reveal={reveal}>
      {draw}
    </Rows>
  );
}

/** A text with a source is the listing of a program, which shows as that source first. */
export function TextView({ text, source, truncated }: { text: string; source?: string; truncated: boolean }): JSX.Element {
  const [form, setForm] = useState<"source" | "listing">("source");
  const shown = source && form === "source" ? source : text;
  const lines = useMemo(() => linesOf(shown), [shown]);
  const sought = Number(route.value.line) - 1;
  return (
    <>
      <NumberedLines lines={lines} reveal={sought} markOf={(index) => ({ "aria-current": index === sought })} />
      <div class="bar">
        {source && (
          <Segments
            label="Form"
            value={form}
            choices={[
              ["source", "Source"],
              ["listing", "Listing"],
            ]}
            onChange={setForm}
          />
        )}
        <span class="status">
          {counted(lines.length, "line")}
          {truncated && cut}
        </span>
      </div>
    </>
  );
}
