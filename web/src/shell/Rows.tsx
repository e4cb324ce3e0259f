import type { ComponentChildren, HTMLAttributes, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSize } from "../lib/hooks";
import { Recent } from "../lib/recent";

interface Props extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  count: number;
  height: number;
  /** Draws the rows from first up to end. */
  children: (first: number, end: number) => ComponentChildren;
  header?: ComponentChildren;
  /** The role of what holds the rows. A gallery's tiles flow as one row of a grid. */
  innerRole?: "row";
  /** A row to bring into view whenever it changes. */
  reveal?: number;
  /** Names a scroll position to come back to. */
  memory?: string;
}

const positions = new Recent<string, number>(100);

/** A scrolling list of which only the visible rows exist. */
export function Rows({ count, height, children, header, innerRole, reveal = -1, memory, class: name, ...attributes }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const [top, setTop] = useState(0);
  const scrollTo = (to: number): void => {
    box.current?.scrollTo({ top: to });
    setTop(box.current?.scrollTop ?? 0);
  };
  useLayoutEffect(() => {
    if (memory !== undefined) scrollTo(positions.get(memory) ?? 0);
  }, [memory]);
  useLayoutEffect(() => {
    if (!box.current || reveal < 0) return;
    const { scrollTop, clientHeight } = box.current;
    const [above, below] = [scrollTop - reveal * height, (reveal + 1) * height - scrollTop - clientHeight];
    if (Math.max(above, below) > 2 * height) scrollTo(reveal * height - Math.max(clientHeight - height, 0) / 3);
    else if (above > 0) scrollTo(scrollTop - above);
    else if (below > 0) scrollTo(scrollTop + below + 12);
  }, [reveal]);

  const spare = Math.ceil(160 / height);
  const first = Math.min(Math.max(Math.floor(top / height) - spare, 0), count);
  const end = Math.min(Math.ceil((top + size.height) / height) + spare, count);
  return (
    <div
      {...attributes}
      ref={box}
      class={`rows ${typeof name === "string" ? name : ""}`}
      onScroll={({ currentTarget: { scrollTop } }) => {
        setTop(scrollTop);
        if (memory !== undefined) positions.set(memory, scrollTop);
      }}
    >
      {header}
      <div
        class="rows-all"
        role={innerRole}
        style={{ height: `${count * height}px`, paddingTop: `${first * height}px`, "--row": `${height}px` }}
      >
        {children(first, end)}
      </div>
    </div>
  );
}
