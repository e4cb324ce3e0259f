import { apiURL, messageOf, type Place } from "../lib/api";
import { type Size } from "../lib/hooks";
import { clamp } from "../lib/numbers";
import { Recent } from "../lib/recent";
import type { Frame, Picture } from "../lib/types";
import { loadWhole, retryPause } from "./fetching";

const tileSize = 512;
const budget = 256e6;

/** Where the picture's origin lies on the canvas, and how large its pixels are, all in device pixels. */
export interface Camera {
  x: number;
  y: number;
  scale: number;
}

/** Returns the level at which one tile holds all of a frame. */
function topLevel({ width, height }: Frame): number {
  return Math.max(Math.ceil(Math.log2(Math.max(width, height, 1) / tileSize)), 0);
}

export function overviewURL(place: Place, frame: Frame, number: number): string {
  return apiURL("tile", place, { frame: number, level: topLevel(frame) });
}

/** Loads the tiles of a picture as they are needed, and paints them. */
export class Tiles {
  onChange?: () => void;
  private readonly loaded = new Recent<string, ImageBitmap>(budget, (bitmap) => bitmap.close());
  private readonly loading = new Map<string, AbortController>();
  private readonly failures = new Map<string, string>();
  private wanted = new Set<string>();

  constructor(
    private readonly place: Place,
    private readonly picture: Picture,
  ) {}

  /** Returns the painter of a frame, or nothing while not even its overview is here. */
  prepare(number: number, camera: Camera, canvas: Size): ((context: CanvasRenderingContext2D) => void) | undefined {
    this.wanted = new Set();
    const painter = this.painter(number, camera, canvas);
    const { frames } = this.picture;
    for (let ahead = 1; ahead < Math.min(frames.length, 12); ahead++) this.painter((number + ahead) % frames.length, camera, canvas);
    for (const [url, controller] of this.loading) {
      if (this.wanted.has(url)) continue;
      controller.abort();
      this.loading.delete(url);
    }
    return painter;
  }

  /** Why a tile that is needed has not come. */
  get trouble(): string | undefined {
    return [...this.failures].find(([url]) => this.wanted.has(url))?.[1];
  }

  close(): void {
    for (const controller of this.loading.values()) controller.abort();
    this.loaded.clear();
  }

  private painter(number: number, camera: Camera, canvas: Size): ((context: CanvasRenderingContext2D) => void) | undefined {
    const frame = this.picture.frames[number];
    if (!frame || frame.width === 0 || frame.height === 0) return () => undefined;
    const top = topLevel(frame);
    const overview = this.tile(overviewURL(this.place, frame, number));
    if (!overview) return undefined;
    const level = clamp(Math.floor(-Math.log2(camera.scale)), 0, top);
    const span = tileSize << level;
    const [left, upper] = [camera.x + frame.x * camera.scale, camera.y + frame.y * camera.scale];
    const visible = (origin: number, room: number, length: number): number[] => {
      const first = Math.max(Math.floor(-origin / camera.scale / span), 0);
      const end = Math.ceil(Math.min((room - origin) / camera.scale, length) / span);
      return Array.from({ length: Math.max(end - first, 0) }, (_, i) => first + i);
    };
    const tiles = visible(upper, canvas.height, frame.height).flatMap((row) =>
      visible(left, canvas.width, frame.width).map((column) => ({
        x: column * span,
        y: row * span,
        bitmap: level === top ? overview : this.tile(apiURL("tile", this.place, { frame: number, level, column, row })),
      })),
    );
    return (context) => {
      context.imageSmoothingEnabled = camera.scale < 1;
      for (const { x, y, bitmap } of tiles) {
        const [width, height] = [Math.min(span, frame.width - x), Math.min(span, frame.height - y)];
        // Edges are rounded, so that neighbours meet without a seam.
        const [x0, y0] = [Math.round(left + x * camera.scale), Math.round(upper + y * camera.scale)];
        const target = [
          x0,
          y0,
          Math.round(left + (x + width) * camera.scale) - x0,
          Math.round(upper + (y + height) * camera.scale) - y0,
        ] as const;
        if (bitmap) context.drawImage(bitmap, 0, 0, width / 2 ** level, height / 2 ** level, ...target);
        else context.drawImage(overview, x / 2 ** top, y / 2 ** top, width / 2 ** top, height / 2 ** top, ...target);
      }
    };
  }

  private tile(url: string): ImageBitmap | undefined {
    this.wanted.add(url);
    const bitmap = this.loaded.get(url);
    if (!bitmap && !this.loading.has(url)) void this.load(url);
    return bitmap;
  }

  private async load(url: string): Promise<void> {
    const controller = new AbortController();
    this.loading.set(url, controller);
    try {
      const { data } = await loadWhole(url, { signal: controller.signal });
      const bitmap = await createImageBitmap(new Blob([data]));
      if (controller.signal.aborted) return bitmap.close();
      this.loaded.set(url, bitmap, bitmap.width * bitmap.height * 4);
      this.failures.delete(url);
    } catch (error) {
      if (controller.signal.aborted) return;
      this.failures.set(url, messageOf(error));
      this.onChange?.();
      await new Promise((resolve) => setTimeout(resolve, retryPause));
      if (controller.signal.aborted) return;
    }
    this.loading.delete(url);
    this.onChange?.();
  }
}
