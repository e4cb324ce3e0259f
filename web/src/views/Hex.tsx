import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { request } from "../lib/api";
import { clamp, useKeys, useLoad, useSize } from "../lib/hooks";
import { Recent } from "../lib/recent";
import { grouped, hex } from "../lib/words";
import { Damage } from "../shell/controls";

const [rowHeight, blockSize] = [20, 1 << 14];

/** Returns the byte at an offset once it has come, for offsets from first to end. */
function useBytes(url: string, first: number, end: number, size: number): { byteAt: (offset: number) => number | undefined; error?: string } {
  const blocks = useMemo(() => new Recent<number, Uint8Array>(256), [url]);
  const needed = [...new Set([first, end - 1, first - blockSize / 4, end + blockSize / 4].map((at) => Math.floor(clamp(at, 0, size - 1) / blockSize)))];
  const { error } = useLoad(`${url} ${needed.join()}`, async (signal) => {
    for (const n of needed) {
      if (size === 0 || blocks.get(n)) continue;
      const response = await request(url, { signal, headers: { Range: `bytes=${n * blockSize}-${(n + 1) * blockSize - 1}` } });
      const data = await response.arrayBuffer().catch(() => undefined);
      if (!data) throw new Error(`the bytes from 0x${hex(n * blockSize)} on cannot be read`);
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
      <span><b>u8</b> {read(1, false)}</span>
      <span><b>BE</b> {read(2, false)} · {read(4, false)}</span>
      <span><b>LE</b> {read(2, true)} · {read(4, true)}</span>
    </output>
  );
}

export interface Span {
  offset: number;
  size: number;
}

interface Props {
  url: string;
  size: number;
  cursor: number;
  onCursor: (offset: number) => void;
  marked?: Span;
  /** Tells the bytes of neighbouring fields apart by a number, or gives -1 for those of no field. */
  tintAt?: (offset: number) => number;
}

export function Hex({ url, size, cursor, onCursor, marked, tintAt }: Props): JSX.Element {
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
  }, [cursor, across, room.height > 0]);
  const { byteAt, error } = useBytes(url, top * across, (top + visible) * across, size);

  const move = (by: number) => (): void => onCursor(clamp((cursor < 0 ? top * across : cursor) + by, 0, size - 1));
  useKeys({
    ArrowLeft: move(-1), ArrowRight: move(1), ArrowUp: move(-across), ArrowDown: move(across),
    PageUp: move(-across * visible), PageDown: move(across * visible), Home: move(-Infinity), End: move(Infinity),
  });
  const [typed, setTyped] = useState("");
  useEffect(() => setTyped(cursor < 0 ? "" : `0x${hex(cursor)}`), [cursor]);
  const target = Number(/^[\d\s]+$|^\s*0x/i.test(typed) ? typed : `0x${typed.trim()}`);

  const cell = (offset: number, text: (byte: number) => string): JSX.Element => {
    const byte = offset < size ? byteAt(offset) : undefined;
    if (byte === undefined) return <i />;
    const tint = tintAt?.(offset) ?? -1;
    const inMark = marked && offset >= marked.offset && offset < marked.offset + marked.size;
    const classes = [byte === 0 && "zero", tint >= 0 && `tint${tint % 4}`, inMark && "marked", offset === cursor && "cursor"];
    return <i class={classes.filter(Boolean).join(" ")} onClick={() => onCursor(offset)}>{text(byte)}</i>;
  };
  const draw = (row: number): JSX.Element => {
    const offsets = Array.from({ length: across }, (_, i) => row * across + i);
    return (
      <div class="hex-row">
        <span class="address">{hex(row * across, digits)}</span>
        <span class="bytes">{offsets.map((offset) => cell(offset, (byte) => hex(byte, 2)))}</span>
        <span class="letters">{offsets.map((offset) => cell(offset, (byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")))}</span>
      </div>
    );
  };
  const touched = useRef(0);
  return (
    <div class="view">
      <Damage error={error} />
      <div class="hex" ref={box} onWheel={(event) => scrollBy(event.deltaY / (event.deltaMode === 0 ? rowHeight : 1))}>
        <div class="grow" onPointerDown={(event) => (touched.current = event.clientY)}
          onPointerMove={(event) => {
            if (event.pointerType === "touch") scrollBy((touched.current - event.clientY) / rowHeight);
            touched.current = event.clientY;
          }}>
          {Array.from({ length: Math.min(visible, rows) }, (_, i) => draw(top + i))}
        </div>
        {last > 0 && <ScrollBar fraction={top / last} share={visible / rows} onScroll={(fraction) => setScrolled(fraction * last)} />}
      </div>
      <div class="bar">
        <input class="offset" aria-label="Offset" placeholder="Go to offset" title="Decimal, or hexadecimal after 0x" spellcheck={false} value={typed}
          aria-invalid={typed !== "" && !(target < size)} onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && target < size && onCursor(target)} />
        {cursor >= 0 ? <Numbers bytes={[0, 1, 2, 3].map((i) => byteAt(cursor + i))} /> : <span class="status">{grouped(size)} bytes</span>}
      </div>
    </div>
  );
}
