import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Place } from "../lib/api";
import { useKeys } from "../lib/hooks";
import { clamp, indexAt } from "../lib/numbers";
import type { Movie } from "../lib/types";
import { clockTime, grouped } from "../lib/words";
import { Damage, IconButton, PlayButton, Slider } from "../shell/controls";
import { Player } from "./player";
import { Projector } from "./projector";
import { usePlayer, usePlayKey, Volume } from "./transport";
import { usePeaks, Wave } from "./Wave";

export function MovieView({
  place,
  movie,
  bare,
  onDamage,
}: {
  place: Place;
  movie: Movie;
  bare?: boolean;
  onDamage: (error: string) => void;
}): JSX.Element {
  const { times, seconds, sound, sound_start: soundStart } = movie;
  const canvas = useRef<HTMLCanvasElement>(null);
  const { player, time, seek } = usePlayer(() => new Player({ place, seconds, sound, soundStart, onDamage }), {
    start: !bare,
    keepsTime: true,
  });
  const [painted, setPainted] = useState(-1);
  const paint = (image: ImageData, frame: number): void => {
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
    setPainted(frame);
  };
  const [trouble, onTrouble] = useState("");
  const [projector] = useState(() => new Projector(place, movie, { paint, onDamage, onTrouble }));
  const frame = indexAt(times, time + 1e-6);
  const playing = player.playing.value;
  // The player's own time, as one that takes over from another channel starts only after the first drawing.
  useLayoutEffect(() => projector.show(indexAt(times, player.time + 1e-6), playing), [frame, playing]);
  useLayoutEffect(() => () => projector.close(), []);
  const peaks = usePeaks(sound && place, onDamage);
  const firstChannel = useMemo(() => peaks?.slice(0, 1), [peaks]);

  const step = (by: number) => (): void => {
    player.pause();
    let to = clamp(frame + by, 0, times.length - 1);
    while (to > 0 && by < 0 && times[to] === times[frame]) to--; // frames may share a time
    seek(times[to] ?? 0);
  };
  usePlayKey(() => player.toggle());
  useKeys({ ",": step(-1), ".": step(1), Home: () => seek(0) });
  return (
    <>
      <Damage error={trouble} />
      <div class="stage cinema" onClick={() => player.toggle()}>
        <canvas class="movie" ref={canvas} width={movie.width} height={movie.height} data-frame={painted} />
      </div>
      <div class="bar">
        <PlayButton playing={playing} onClick={() => player.toggle()} />
        <IconButton icon="back" label="Previous frame" onClick={step(-1)} />
        <IconButton icon="forward" label="Next frame" onClick={step(1)} />
        <output class="status clock">
          {clockTime(time)} / {clockTime(seconds)}
        </output>
        <div class="timeline">
          {sound && firstChannel && (
            <div style={{ left: `${(soundStart / seconds) * 100}%`, width: `${(sound.length / sound.rate / seconds) * 100}%` }}>
              <Wave peaks={firstChannel} />
            </div>
          )}
          <Slider label="Position" value={time} max={seconds} onInput={seek} />
        </div>
        <output class="status frame" title="Frame" style={{ minWidth: `${2 * grouped(times.length).length + 2}ch` }}>
          {grouped(frame + 1)} / {grouped(times.length)}
        </output>
        {sound && <Volume player={player} />}
        <IconButton icon="fit" label="Full screen" onClick={() => void canvas.current?.parentElement?.requestFullscreen()} />
      </div>
    </>
  );
}
