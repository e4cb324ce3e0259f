import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Place } from "../lib/api";
import { preference, useAnimation, useKeys, useLoad, useSize } from "../lib/hooks";
import { indexAt } from "../lib/numbers";
import type { Picture } from "../lib/types";
import { Damage, IconButton, PlayButton } from "../shell/controls";
import { theme } from "../shell/layout";
import { usePanelSection } from "../shell/state";
import { useCamera } from "./camera";
import { loadWhole } from "./fetching";
import { Readout, usePixel } from "./readout";
import { overviewURL, Tiles } from "./tiles";
import { usePlayKey } from "./transport";

const background = preference("background", "chequer");
const backgrounds = { chequer: "Chequer", "#000000": "Black", "#ffffff": "White" };

function chequer(context: CanvasRenderingContext2D): CanvasPattern | string {
  const [even, odd] = theme.value === "dark" ? ["#2b2724", "#211e1b"] : ["#dcd6cc", "#cbc4b8"];
  const side = Math.round(10 * devicePixelRatio);
  const pattern = new OffscreenCanvas(2 * side, 2 * side);
  const pen = pattern.getContext("2d");
  if (!pen) return even;
  for (const i of [0, 1, 2, 3]) {
    pen.fillStyle = i % 3 === 0 ? even : odd;
    pen.fillRect((i % 2) * side, (i >> 1) * side, side, side);
  }
  return context.createPattern(pattern, "repeat") ?? even;
}

function Backgrounds(): JSX.Element {
  return (
    <div class="backgrounds" role="group" aria-label="Background">
      {Object.entries(backgrounds).map(([value, title]) => (
        <button
          class={value === "chequer" ? "chequer" : ""}
          style={value === "chequer" ? {} : { background: value }}
          title={title}
          aria-label={title}
          aria-pressed={background.value === value}
          onClick={() => (background.value = value)}
        />
      ))}
      <label class="rainbow" title="Another colour" data-chosen={!(background.value in backgrounds) || undefined}>
        <input type="color" aria-label="Another colour" onInput={(event) => (background.value = event.currentTarget.value)} />
      </label>
    </div>
  );
}

function Palette({ colors, marked }: { colors: string; marked?: number }): JSX.Element {
  const all = colors.match(/.{8}/g) ?? [];
  return (
    <section>
      <h3>
        Palette <small>{all.length} colours</small>
      </h3>
      <div class="palette">
        {all.map((color, i) => (
          <i
            class={color.endsWith("00") ? "chequer" : ""}
            data-marked={i === marked || undefined}
            title={`${i}: #${color}`}
            style={color.endsWith("00") ? {} : { background: `#${color}` }}
          />
        ))}
      </div>
    </section>
  );
}

interface Reel {
  current: number;
  playing: boolean;
  moves: boolean;
  toggle: () => void;
  show: (frame: number) => void;
}

/** Fetches by hand, since an image element never asks again. */
function Still({ url }: { url: string }): JSX.Element | null {
  const { value: source } = useLoad(url, async (signal) => URL.createObjectURL(new Blob([(await loadWhole(url, { signal })).data])));
  useLayoutEffect(() => () => source && URL.revokeObjectURL(source), [source]);
  return source ? <img src={source} alt="" draggable={false} /> : null;
}

function Strip({ place, picture, reel: { current, playing, show } }: { place: Place; picture: Picture; reel: Reel }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const { width } = useSize(box);
  const [left, setLeft] = useState(0);
  const pitch = 62; // as in views.css
  useLayoutEffect(() => {
    const strip = box.current;
    if (!strip || (playing && strip.matches(":hover"))) return; // or the frame would slide away under the pointer
    if (current * pitch < strip.scrollLeft || (current + 1) * pitch > strip.scrollLeft + strip.clientWidth)
      strip.scrollLeft = current * pitch;
  }, [current]);
  const first = Math.max(Math.floor(left / pitch) - 2, 0);
  return (
    <div class="strip" ref={box} onScroll={(event) => setLeft(event.currentTarget.scrollLeft)}>
      <div style={{ width: `${picture.frames.length * pitch}px`, paddingLeft: `${first * pitch}px` }}>
        {picture.frames.slice(first, first + Math.ceil(width / pitch) + 4).map((frame, i) => (
          <button
            key={first + i}
            aria-label={`Frame ${first + i + 1}`}
            aria-pressed={first + i === current}
            onClick={() => show(first + i)}
          >
            <Still url={overviewURL(place, frame, first + i)} />
          </button>
        ))}
      </div>
    </div>
  );
}

/** Follows the clock rather than counting repaints, so that an animation keeps its true rate on any display. */
function useReel({ frames }: Picture, waiting: { current: boolean }): Reel {
  const starts = useMemo(() => {
    let total = 0;
    return [0, ...frames.map((frame) => (total += frame.seconds))];
  }, [frames]);
  const length = starts.at(-1) ?? 0;
  const moves = frames.length > 1 && length > 0;
  const [wanted, setCurrent] = useState(0);
  const [playing, setPlaying] = useState(true);
  const current = wanted < frames.length ? wanted : 0;
  const began = useRef(performance.now());
  useAnimation(playing && moves, (now) => {
    if (waiting.current) began.current = now - (starts[current] ?? 0) * 1000;
    else setCurrent(indexAt(starts, (Math.max(now - began.current, 0) / 1000) % length));
  });
  return {
    current,
    moves,
    playing: playing && moves,
    toggle() {
      began.current = performance.now() - (starts[current] ?? 0) * 1000;
      setPlaying(!playing);
    },
    show(frame) {
      setPlaying(false);
      setCurrent((frame + frames.length) % frames.length);
    },
  };
}

export function PictureView({ place, picture }: { place: Place; picture: Picture }): JSX.Element {
  const [stage, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  const room = useSize(stage);
  const size = { width: Math.round(room.width * devicePixelRatio), height: Math.round(room.height * devicePixelRatio) };
  const { bounds, frames } = picture;
  const { camera, fit, actualSize, step, handlers } = useCamera(bounds, size);
  const waiting = useRef(true); // for the frame to arrive
  const reel = useReel(picture, waiting);
  const frame = frames[reel.current];

  const tiles = useMemo(() => new Tiles(place, picture), [picture]);
  useEffect(() => () => tiles.close(), [tiles]);
  const [arrivals, setArrivals] = useState(0);
  tiles.onChange = () => setArrivals((n) => n + 1);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    const paint = size.width > 0 && size.height > 0 ? tiles.prepare(reel.current, camera, size) : undefined;
    waiting.current = !paint;
    if (!context || !paint) return;
    if (context.canvas.width !== size.width || context.canvas.height !== size.height) Object.assign(context.canvas, size);
    context.clearRect(0, 0, size.width, size.height);
    context.fillStyle = background.value === "chequer" ? chequer(context) : background.value;
    const [x, y] = [Math.round(camera.x + bounds.x * camera.scale), Math.round(camera.y + bounds.y * camera.scale)];
    context.fillRect(x, y, Math.floor(bounds.width * camera.scale), Math.floor(bounds.height * camera.scale));
    paint(context);
  }, [tiles, arrivals, reel.current, camera.x, camera.y, camera.scale, size.width, size.height, background.value, theme.value]);

  const [pointer, setPointer] = useState<{ x: number; y: number }>();
  const under = pointer && { x: Math.floor((pointer.x - camera.x) / camera.scale), y: Math.floor((pointer.y - camera.y) / camera.scale) };
  const pixel = usePixel(place, picture, reel.current, under);

  const colors = picture.palettes[frame?.palette ?? -1];
  usePanelSection(useMemo(() => colors && <Palette colors={colors} marked={pixel?.index} />, [colors, pixel?.index]));
  const [back, forward] = [(): void => reel.show(reel.current - 1), (): void => reel.show(reel.current + 1)];
  usePlayKey(reel.toggle);
  useKeys({
    ",": back,
    ".": forward,
    Home: () => reel.show(0),
    "+": () => step(1),
    "=": () => step(1),
    "-": () => step(-1),
    "0": fit,
    "1": actualSize,
  });
  return (
    <>
      <Damage error={tiles.trouble} />
      <div
        class="stage"
        ref={stage}
        onPointerLeave={() => setPointer(undefined)}
        onPointerMove={(event) => setPointer({ x: event.offsetX * devicePixelRatio, y: event.offsetY * devicePixelRatio })}
      >
        <canvas class="picture" ref={canvas} {...handlers} />
        {pixel && <Readout pixel={pixel} />}
      </div>
      {frames.length > 1 && <Strip place={place} picture={picture} reel={reel} />}
      <div class="bar">
        {reel.moves && <PlayButton playing={reel.playing} onClick={reel.toggle} />}
        {frames.length > 1 && (
          <>
            <IconButton icon="back" label="Previous frame" onClick={back} />
            <IconButton icon="forward" label="Next frame" onClick={forward} />
            <output class="status frame">
              {reel.current + 1} / {frames.length} · {Math.round((frame?.seconds ?? 0) * 1000)} ms
            </output>
          </>
        )}
        <span class="grow" />
        <Backgrounds />
        <div class="zooms">
          <IconButton icon="minus" label="Zoom out" onClick={() => step(-1)} />
          <button class="zoom status" title="Actual size" onClick={actualSize}>
            {Math.round(camera.scale * 100)}%
          </button>
          <IconButton icon="plus" label="Zoom in" onClick={() => step(1)} />
          <IconButton icon="fit" label="Fit" onClick={fit} />
        </div>
      </div>
    </>
  );
}
