import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { apiURL, getJSON, type Place } from "../lib/api";
import { useLoad, useSize } from "../lib/hooks";

type Peaks = [low: number, high: number][][];

/** Loads the outline of a sound. The server decodes all of it for that, after which any seek is quick. */
export function usePeaks(place: Place | undefined, onDamage: (error: string) => void): Peaks | undefined {
  const url = place ? apiURL("peaks", place) : "";
  const { value, error } = useLoad(url, async (signal) => (url ? getJSON<{ channels: Peaks; error: string }>(url, signal) : undefined));
  const damage = error ?? value?.error;
  useLayoutEffect(() => {
    if (damage) onDamage(damage);
  }, [damage]);
  return error ? [] : value?.channels;
}

export function Wave({ peaks }: { peaks: Peaks }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const room = useSize(canvas);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    const { width, height } = Object.assign(context.canvas, {
      width: room.width * devicePixelRatio,
      height: room.height * devicePixelRatio,
    });
    context.fillStyle = getComputedStyle(context.canvas).color;
    const lane = height / peaks.length;
    for (const [channel, columns] of peaks.entries()) {
      for (let x = 0; x < width && columns.length > 0; x++) {
        const first = Math.floor((x * columns.length) / width);
        const own = columns.slice(first, Math.max(Math.floor(((x + 1) * columns.length) / width), first + 1)).flat();
        const [low, high] = [Math.min(...own), Math.max(...own)].map((sample) => (sample / 32768) * lane * 0.47) as [number, number];
        context.fillRect(x, (channel + 0.5) * lane - high - 0.5, 1, high - low + 1);
      }
    }
  }, [peaks, room]);
  return <canvas ref={canvas} />;
}
