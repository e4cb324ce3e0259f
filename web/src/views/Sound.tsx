import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { readingOf, type Place } from "../lib/api";
import { useKeys } from "../lib/hooks";
import { useListing } from "../lib/listing";
import { clamp } from "../lib/numbers";
import { parentOf } from "../lib/paths";
import { go, linkTo, placeOf, routeTo } from "../lib/route";
import type { Sound } from "../lib/types";
import { caption, clockTime, counted, grouped, nameOf } from "../lib/words";
import { IconButton, PlayButton, Select, Spinner } from "../shell/controls";
import { Icon } from "../shell/Icon";
import { Rows } from "../shell/Rows";
import { Player } from "./player";
import { usePlayer, usePlayKey, Volume } from "./transport";
import { usePeaks, Wave } from "./Wave";

function ticksOf(seconds: number): number[] {
  const step = [0.001, 0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600].find((s) => seconds / s < 9) ?? seconds / 8;
  return Array.from({ length: Math.ceil((seconds * 0.95) / step) }, (_, i) => i * step);
}

/** The other sounds of the same folder or file. */
function Bank({ place }: { place: Place }): JSX.Element | null {
  const listing = useListing(placeOf(parentOf(place.path), place));
  const sounds = useMemo(() => listing.entries.filter((entry) => entry.kind === "sound"), [listing, listing.version.value]);
  const at = sounds.findIndex((entry) => entry.path === place.path);
  const step = (by: number) => (): void => {
    const next = sounds[at + by];
    if (next) go(routeTo(next.path));
  };
  useKeys({ ArrowUp: step(-1), ArrowDown: step(1) });
  return sounds.length < 2 ? null : (
    <div class="bank">
      <h3>
        {nameOf(parentOf(place.path))}{" "}
        <small>
          {counted(sounds.length, "sound")} <kbd>↑</kbd> <kbd>↓</kbd>
        </small>
      </h3>
      <Rows count={sounds.length} height={32} reveal={at}>
        {(first, end) =>
          sounds.slice(first, end).map((entry) => (
            <a key={entry.path} class="row" aria-current={entry.path === place.path} {...linkTo(routeTo(entry.path))}>
              <Icon name={entry.error ? "failed" : "sound"} />
              <span class="grow">
                {nameOf(entry.path)} <small>{entry.label}</small>
              </span>
              <small>{caption(entry)}</small>
            </a>
          ))
        }
      </Rows>
    </div>
  );
}

interface Props {
  place: Place;
  sound: Sound;
  bare?: boolean;
  onDamage: (error: string) => void;
}

export function SoundView({ place, sound, bare, onDamage }: Props): JSX.Element {
  const seconds = sound.length / sound.rate;
  const [chosen, setChosen] = useState(0);
  const [looping, setLooping] = useState(sound.loops.length > 0);
  // What is read as another format may well be loud noise, so it waits for Play.
  const isTrial = bare === true || Boolean(readingOf(place)?.as);
  const { player, time, seek } = usePlayer(() => new Player({ place, sound, seconds, onDamage }), { start: !isTrial });
  const loop = looping ? (sound.loops[chosen] ?? { start: 0, end: sound.length, ping_pong: false }) : undefined;
  useLayoutEffect(() => player.setLoop(loop), [looping, chosen]);

  const peaks = usePeaks(place, onDamage);
  usePlayKey(() => player.toggle());
  useKeys({ Home: () => seek(0), ",": () => seek(time - 1), ".": () => seek(time + 1) });
  const scrub = (event: PointerEvent & { currentTarget: HTMLElement }): void => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    if (event.buttons === 1) seek(clamp((event.clientX - left) / width, 0, 1) * seconds);
  };
  const decimals = seconds < 0.2 ? 3 : seconds < 4.5 ? 2 : 0;
  const percent = (frames: number): string => `${(frames / Math.max(sound.length, 1)) * 100}%`;
  return (
    <>
      <div class="stage sound">
        <div class="waveform" style={{ "--played": percent(time * sound.rate) }} onPointerDown={scrub} onPointerMove={scrub}>
          {ticksOf(seconds).map((tick) => (
            <span class="time" style={{ left: percent(tick * sound.rate) }}>
              {clockTime(tick, decimals)}
            </span>
          ))}
          {sound.loops.map(({ start, end, ping_pong }, i) => (
            <div
              class="loop"
              data-active={(looping && i === chosen) || undefined}
              style={{ left: percent(start), width: percent(end - start) }}
            >
              <span>
                {ping_pong ? "Back and forth" : "Loop"} {grouped(start)}–{grouped(end)}
              </span>
            </div>
          ))}
          {peaks ? <Wave peaks={peaks} /> : <Spinner />}
          {sound.markers.slice(0, 200).map(({ name, position }) => (
            <div class="marker" title={`${name} at ${grouped(position)}`} style={{ left: percent(position) }} />
          ))}
          <div class="playhead" />
        </div>
        {!bare && <Bank place={place} />}
      </div>
      <div class="bar">
        <PlayButton playing={player.playing.value} onClick={() => player.toggle()} />
        <IconButton icon="back" label="To the start" onClick={() => seek(0)} />
        <IconButton icon="loop" label="Loop" pressed={looping} onClick={() => setLooping(!looping)} />
        {sound.loops.length > 1 && (
          <Select
            label="Which loop"
            value={String(chosen)}
            choices={sound.loops.map((_, i) => [String(i), `Loop ${i + 1}`])}
            onChange={(i) => setChosen(Number(i))}
          />
        )}
        <output class="status clock grow">
          {clockTime(time)} / {clockTime(seconds)}
        </output>
        <Volume player={player} />
      </div>
    </>
  );
}
