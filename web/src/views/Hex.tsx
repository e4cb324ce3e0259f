import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { messageOf } from "../lib/api";
import { useKeys, useLoad, useSize } from "../lib/hooks";
import { clamp } from "../lib/numbers";
import { Recent } from "../lib/recent";
import { grouped, hex } from "../lib/words";
import { Damage } from "../shell/controls";
import { loadWhole } from "./fetching";

const [rowHeight, blockSize] = [20, 1 << 14];

/** Returns the byte at an offset once it has come, for offsets from first to end. */
function useBytes(
  url: string,
  first: number,
  end: number,
  size: number,
): { byteAt: (offset: number) => number | undefined; error?: string } {
  const blocks = useMemo(() => new Recent<number, Uint8Array>(256), [url]);
  const blockOf = (offset: number): number => Math.floor(clamp(offset, 0, size - 1) / blockSize);
  const margin = blockSize / 4; // so that scrolling seldom waits
  const needed = [...new Set([first, end - 1, first - margin, end + margin].map(blockOf))];
  const { error } = useLoad(`${url} ${needed.join()}`, async (signal) => {
    for (const n of needed) {
      if (size === 0 || blocks.get(n)) continue;
      const headers = { Range: `bytes=${n * blockSize}-${(n + 1) * blockSize - 1}` };
      const { data } = await loadWhole(url, { signal, headers }).catch((cause: unknown) => {
        throw new Error(`The bytes from 0x${hex(n * blockSize)} on cannot be read. ${messageOf(cause)}`);
      });
      blocks.set(n, new Uint8Array(data));
    }
  });
  return { byteAt: (offset) => blocks.get(Math.floor(offset / blockSize))?.[offset % blockSize], error };
}

/** Stands in for the browser's scroll bar, which cannot span the rows of a whole disc. */
function ScrollBar({ fraction, share, onScroll }: { fraction: number; share: number; onScroll: (fraction: number) => void }): JSX.Element {
  const drag = (event: PointerEvent & { currentTarget: HTMLElement }): void => {
    if (event.buttons !== 1) return;
    const track = event.currentTarget;
    track.setPointerCapture(event.pointerId);
    const thumb = track.firstElementChild?.clientHeight ?? 0;
    onScroll(clamp((event.clientY - track.getBoundingClientRect().top - thumb / 2) / (track.clientHeight - thumb), 0, 1));
  };
  return (
    <div class="scrollbar" role="scrollbar" aria-valuenow={Math.round(fraction * 100)} onPointerDown={drag} onPointerMove={drag}>
      <i style={{ height: `${share * 100}%`, top: `${fraction * 100}%`, translate: `0 ${-fraction * 100}%` }} />
    </div>
  );
}

function Numbers({ bytes }: { bytes: (number | undefined)[] }): JSX.Element {
  const read = (count: number, little: boolean): string => {
    const own = bytes.slice(0, count).filter((byte) => byte !== undefined);
    return own.length < count ? "–" : String((little ? own.reverse() : own).reduce((value, byte) => value * 256 + byte, 0));
  };
  return (
    <output class="status numbers grow">
      <span>
        <b>u8</b> {read(1, false)}
      </span>
      <span>
        <b>BE</b> {read(2, false)} · {read(4, false)}
      </span>
      <span>
        <b>LE</b> {read(2, true)} · {read(4, true)}
      </span>
    </output>
  );
}

/** Reads an offset. It is hexadecimal if marked so, or if it looks like one of the address column's. */
function offsetIn(typed: string, digits: number): { offset: number; inHex: boolean } {
  const text = typed.trim();
  if (/^([1-9]\d{0,2}([, ]\d{3})+)$/.test(text)) return { offset: Number(text.replaceAll(/\D/g, "")), inHex: false };
  if (/^[1-9]\d*$/.test(text) && text.length !== digits) return { offset: Number(text), inHex: false };
  const [, bare] = /^(?:0x|\$)?([\da-f]+)h?$/i.exec(text) ?? [];
  return { offset: bare ? parseInt(bare, 16) : NaN, inHex: true };
}

export interface Span {
  offset: number;
  size: number;
}

interface Props {
  url: string;
  size: number;
  cursor: number;
  /** Changes each time that the cursor is set, even to where it was. */
  visit: number;
  onCursor: (offset: number) => void;
  marked?: Span;
  /** Tells the bytes of neighbouring fields apart by a number, or gives -1 for those of no field. */
  tintAt?: (offset: number) => number;
  /** Further controls for the bar. */
  children?: ComponentChildren;
}

export function Hex({ url, size, cursor, visit, onCursor, marked, tintAt, children }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const room = useSize(box);
  const digits = size > 1 << 24 ? 8 : 6;
  const across = room.width < 484 + 8 * digits ? 8 : 16;
  const [rows, visible] = [Math.ceil(size / across), Math.max(Math.floor((room.height - 12) / rowHeight), 1)];
  const last = Math.max(rows - visible, 0);
  const [scrolled, setScrolled] = useState(0);
  const top = Math.round(clamp(scrolled, 0, last));
  const scrollBy = (by: number): void => setScrolled((from) => clamp(clamp(from, 0, last) + by, 0, last));
  useLayoutEffect(() => {
    const row = Math.floor(cursor / across);
    if (cursor < 0 || room.height === 0 || (row >= top && row < top + visible)) return;
    setScrolled(row === top + visible ? top + 1 : row === top - 1 ? row : row - Math.floor(visible / 3));
  }, [cursor, visit, across, room.height > 0]);
  const { byteAt, error } = useBytes(url, top * across, (top + visible) * across, size);

  const move = (by: number) => (): void => onCursor(clamp((cursor < 0 ? top * across : cursor) + by, 0, size - 1));
  useKeys({
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    ArrowUp: move(-across),
    ArrowDown: move(across),
    PageUp: move(-across * visible),
    PageDown: move(across * visible),
    Home: move(-Infinity),
    End: move(Infinity),
  });
  const [typed, setTyped] = useState("");
  const settled = cursor < 0 ? "" : `0x${hex(cursor)}`;
  useLayoutEffect(() => setTyped(settled), [cursor, visit]);
  const { offset: target, inHex } = offsetIn(typed, digits);
  const reading = inHex ? `Hexadecimal: byte ${grouped(target)}` : `Decimal: 0x${hex(target)}`;

  const cell = (offset: number, text: (byte: number) => string): JSX.Element => {
    const byte = offset < size ? byteAt(offset) : undefined;
    if (byte === undefined) return <i />;
    const tint = tintAt?.(offset) ?? -1;
    const inMark = marked && offset >= marked.offset && offset < marked.offset + marked.size;
    const classes = [byte === 0 && "zero", tint >= 0 && `tint${tint % 4}`, inMark && "marked", offset === cursor && "cursor"];
    return (
      <i class={classes.filter(Boolean).join(" ")} onClick={() => onCursor(offset)}>
        {text(byte)}
      </i>
    );
  };
  const draw = (row: number): JSX.Element => {
    const offsets = Array.from({ length: across }, (_, i) => row * across + i);
    return (
      <div class="hex-row">
        <span class="address">{hex(row * across, digits)}</span>
        <span class="between">{"  "}</span>
        <span class="bytes">{offsets.map((offset, i) => [i > 0 && " ", cell(offset, (byte) => hex(byte, 2))])}</span>
        <span class="between">{"  "}</span>
        <span class="letters">
          {offsets.map((offset) => cell(offset, (byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")))}
        </span>
      </div>
    );
  };
  const touched = useRef(0);
  const press = (event: PointerEvent & { currentTarget: HTMLElement }): void => {
    touched.current = event.clientY;
    // A selection stays in the column where it begins, unless that is the addresses.
    event.currentTarget.dataset.column = (event.target as Element).closest(".bytes, .letters")?.className ?? "";
  };
  return (
    <div class="view">
      <Damage error={error} />
      <div class="hex" ref={box} onWheel={(event) => scrollBy(event.deltaY / (event.deltaMode === 0 ? rowHeight : 1))}>
        <div
          class="grow"
          onPointerDown={press}
          onPointerMove={(event) => {
            if (event.pointerType === "touch") scrollBy((touched.current - event.clientY) / rowHeight);
            touched.current = event.clientY;
          }}
        >
          {Array.from({ length: Math.min(visible, rows) }, (_, i) => draw(top + i))}
        </div>
        {last > 0 && <ScrollBar fraction={top / last} share={visible / rows} onScroll={(fraction) => setScrolled(fraction * last)} />}
      </div>
      <div class="bar">
        {children}
        <input
          class="offset"
          aria-label="Offset"
          placeholder="Go to offset"
          spellcheck={false}
          value={typed}
          title="As the address column prints it, hexadecimal after 0x, or decimal"
          aria-invalid={typed !== "" && !(target < size)}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && target < size && onCursor(target)}
        />
        {typed !== settled && target >= 0 ? (
          <span class="status">{reading}</span>
        ) : cursor >= 0 ? (
          <Numbers bytes={[0, 1, 2, 3].map((i) => byteAt(cursor + i))} />
        ) : (
          <span class="status">{grouped(size)} bytes</span>
        )}
      </div>
    </div>
  );
}
