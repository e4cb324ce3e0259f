import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useAnimation, useKeys, useLoad, useSize } from "../lib/hooks";
import { Empty, IconButton, PlayButton, Segments, Select, Slider, Spinner } from "../shell/controls";
import { Rows } from "../shell/Rows";
import { usePanelSection } from "../shell/state";
import { loadWhole } from "./fetching";
import type { Look, ModelScene, Piece } from "./scene";
import { usePlayKey } from "./transport";

function Pieces({ pieces, onChange }: { pieces: Piece[]; onChange: (changed: Piece[]) => void }): JSX.Element {
  const [, redraw] = useState(0);
  const toggle = (name: string, members: Piece[], depth = 0): JSX.Element => (
    <label class="row" style={{ "--depth": String(Math.min(depth, 10)) }}>
      <input
        type="checkbox"
        name={name}
        checked={members.some((piece) => piece.object.visible)}
        onChange={(event) => {
          for (const piece of members) piece.object.visible = event.currentTarget.checked;
          redraw((n) => n + 1);
          onChange(members);
        }}
      />
      <span>{name || "unnamed"}</span>
    </label>
  );
  const layers = [...new Set(pieces.flatMap((piece) => piece.layer ?? []))];
  return (
    <>
      {layers.length > 0 && (
        <section class="pieces">
          <h3>Layers</h3>
          {layers.map((layer) =>
            toggle(
              layer,
              pieces.filter((piece) => piece.layer === layer),
            ),
          )}
        </section>
      )}
      <section class="pieces">
        <h3>
          Pieces <small>{pieces.length}</small>
        </h3>
        <Rows count={pieces.length} height={24} style={{ height: `${Math.min(pieces.length, 12) * 24}px` }}>
          {(first, end) => pieces.slice(first, end).map((piece) => toggle(piece.name, [piece], piece.depth))}
        </Rows>
      </section>
    </>
  );
}

const looks: [Look, string][] = [
  ["textured", "Textured"],
  ["shaded", "Shaded"],
  ["wireframe", "Wireframe"],
];

function numbered(none: string, names: string[]): [string, string][] {
  return [none, ...names].map((name, i) => [String(i - 1), name || `No. ${i}`]);
}

/** Holds a choice from a list, or -1 for none. If the list changes, the choice goes by its name, or falls back to the usual one. */
function useChoice(names: string[], usual: number): [number, (index: number) => void] {
  const [chosen, setChosen] = useState<{ index: number; name?: string }>();
  const choose = (index: number): void => setChosen({ index, name: names[index] });
  if (chosen?.name === undefined) return [chosen?.index ?? usual, choose];
  const found = names[chosen.index] === chosen.name ? chosen.index : names.indexOf(chosen.name);
  return [found < 0 ? usual : found, choose];
}

export function ModelView({ url }: { url: string }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const scene = useRef<ModelScene | undefined>(undefined);
  /** The user's ticks, by piece. They outlast a change of an option, as the clip and the camera do by their names. */
  const ticks = useRef(new Map<string, boolean>()).current;
  const { value: outline, error } = useLoad(url, async (signal) => {
    const [{ ModelScene }, { data }] = await Promise.all([import("./scene"), loadWhole(url, { signal })]);
    signal.throwIfAborted();
    if (canvas.current) scene.current ??= new ModelScene(canvas.current);
    const loaded = await scene.current?.load(data, signal);
    for (const { id, object } of loaded?.pieces ?? []) object.visible = ticks.get(id) ?? object.visible;
    return loaded;
  });
  useLayoutEffect(() => () => scene.current?.close(), []);

  const [look, setLook] = useState<Look>("textured");
  const [camera, setCamera] = useChoice(outline?.cameras ?? [], -1);
  const [clip, setClip] = useChoice(outline?.clips.map(({ name }) => name) ?? [], 0);
  const [elapsed, setTime] = useState(0);
  const [playing, setPlaying] = useState(true);
  const seconds = outline?.clips[clip]?.seconds ?? 0;
  const time = Math.min(elapsed, seconds);
  const began = useRef(performance.now());
  useAnimation(playing && seconds > 0, (now) => setTime((Math.max(now - began.current, 0) / 1000) % seconds));
  useLayoutEffect(() => scene.current?.setLook(look), [outline, look]);
  useLayoutEffect(() => scene.current?.setCamera(camera), [outline, camera]);
  useLayoutEffect(() => scene.current?.resize(), [size]);
  useLayoutEffect(() => scene.current?.pose(clip, time), [outline, clip, time]);
  const tick = (changed: Piece[]): void => {
    for (const { id, object } of changed) ticks.set(id, object.visible);
    scene.current?.redraw();
  };
  usePanelSection(useMemo(() => outline && <Pieces pieces={outline.pieces} onChange={tick} />, [outline]));

  const toggle = (): void => {
    began.current = performance.now() - time * 1000;
    setPlaying(!playing);
  };
  const scrub = (to: number): void => {
    setPlaying(false);
    setTime(to);
  };
  const choose = (index: string): void => {
    began.current = performance.now();
    setClip(Number(index));
    setTime(0);
  };
  const reset = (): void => {
    setCamera(-1);
    scene.current?.reset();
  };
  usePlayKey(toggle);
  useKeys({ "0": reset, ",": () => scrub(Math.max(time - 1 / 30, 0)), ".": () => scrub(Math.min(time + 1 / 30, seconds)) });
  return (
    <>
      <div class="stage studio">
        <canvas class="model" ref={canvas} />
        {error ? (
          <Empty icon="failed" title="The model cannot be shown">
            {error}
          </Empty>
        ) : (
          !outline && <Spinner />
        )}
        <div class="overlay">
          <Segments label="Look" value={look} choices={looks} onChange={setLook} />
          <span class="grow" />
          {outline && outline.cameras.length > 0 && (
            <Select
              label="Camera"
              value={String(camera)}
              choices={numbered("Free camera", outline.cameras)}
              onChange={(index) => setCamera(Number(index))}
            />
          )}
          <IconButton icon="fit" label="Reset the view" onClick={reset} />
        </div>
      </div>
      <div class="bar">
        {outline && outline.clips.length > 0 ? (
          <>
            <PlayButton playing={playing} onClick={toggle} />
            <Select
              label="Clip"
              value={String(clip)}
              choices={numbered(
                "At rest",
                outline.clips.map(({ name }) => name),
              )}
              onChange={choose}
            />
            <Slider label="Position" value={time} max={seconds} onInput={scrub} />
            <output class="status clock">
              {time.toFixed(2)} / {seconds.toFixed(2)} s
            </output>
          </>
        ) : (
          <span class="status">Drag to orbit · right-drag to pan · scroll to zoom</span>
        )}
      </div>
    </>
  );
}
