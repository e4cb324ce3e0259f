import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useAnimation } from "../lib/hooks";
import { Slider } from "../shell/controls";
import { Icon } from "../shell/Icon";
import { volume, type Player } from "./player";

/** The path that was playing when its player closed. It plays on, so that a change of an option is heard at once. */
let interrupted: string | undefined;

/** Owns a player, starts it if wanted and allowed, and follows its time. */
export function usePlayer(make: () => Player, start: boolean): { player: Player; time: number; seek: (seconds: number) => void } {
  const [player] = useState(make);
  const [, redraw] = useState(0);
  useLayoutEffect(() => {
    const { path } = player.programme.place;
    if ((start || path === interrupted) && navigator.userActivation.hasBeenActive) player.play();
    return () => {
      interrupted = player.playing.peek() ? path : undefined;
      player.close();
    };
  }, []);
  useAnimation(player.playing.value, redraw);
  const seek = (seconds: number): void => {
    player.seek(seconds);
    redraw((n) => n + 1);
  };
  return { player, time: player.time, seek };
}

export function Volume({ player }: { player: Player }): JSX.Element {
  return (
    <label class="volume">
      <Icon name="volume" />
      <Slider label="Volume" value={Number(volume.value)} max={1} onInput={(level) => player.setVolume(level)} />
    </label>
  );
}
