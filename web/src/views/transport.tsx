import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useAnimation, useKeys } from "../lib/hooks";
import { route } from "../lib/route";
import { Slider } from "../shell/controls";
import { Icon } from "../shell/Icon";
import { volume, type Player } from "./player";

/** What the last player was at when it closed. Its successor goes on from there, as after a change of an option or a channel. */
let interrupted: { subject: string; time: number; playing: boolean } | undefined;

interface Manner {
  start: boolean;
  /** The parts of the file are channels with one clock. */
  keepsTime?: boolean;
}

/** Owns a player, starts it if wanted and allowed, and follows its time. */
export function usePlayer(
  make: () => Player,
  { start, keepsTime }: Manner,
): { player: Player; time: number; seek: (seconds: number) => void } {
  const [player] = useState(make);
  const [, redraw] = useState(0);
  const seek = (seconds: number): void => {
    player.seek(seconds);
    redraw((n) => n + 1);
  };
  useLayoutEffect(() => {
    const file = route.peek().path;
    const subject = keepsTime ? file : player.programme.place.path;
    const before = interrupted?.subject === subject ? interrupted : undefined;
    interrupted = undefined;
    if (before && keepsTime && before.time < player.programme.seconds) seek(before.time);
    const plays = before && keepsTime ? before.playing : start || before?.playing;
    if (plays && navigator.userActivation.hasBeenActive) player.play();
    return () => {
      if (route.peek().path === file) interrupted = { subject, time: player.time, playing: player.playing.peek() };
      player.close();
    };
  }, []);
  useAnimation(player.playing.value, redraw);
  return { player, time: player.time, seek };
}

/** The focus is where a click left it. A browser's :focus-visible cannot tell, since any key turns it on. */
let clicked = false;
addEventListener("pointerdown", () => (clicked = true), true);
addEventListener("keydown", ({ key }) => (clicked &&= key !== "Tab"), true);

/** Has Space play and pause. It presses a control only if the keyboard went there. */
export function usePlayKey(toggle: () => void): void {
  useKeys({ " ": toggle });
  useLayoutEffect(() => {
    const release = (event: KeyboardEvent): void => {
      const control = event.target as HTMLElement;
      if (event.key !== " " || !clicked || !control.matches("button, select, summary, [type=checkbox], [type=color]")) return;
      if (document.querySelector("dialog[open], .menu, .shade")) return;
      event.preventDefault();
      event.stopPropagation();
      control.blur();
      document.body.dispatchEvent(new KeyboardEvent(event.type, event));
    };
    addEventListener("keydown", release, true);
    return () => removeEventListener("keydown", release, true);
  }, []);
}

export function Volume({ player }: { player: Player }): JSX.Element {
  return (
    <label class="volume">
      <Icon name="volume" />
      <Slider label="Volume" value={Number(volume.value)} max={1} onInput={(level) => player.setVolume(level)} />
    </label>
  );
}
