import type { JSX } from "preact";
import { apiURL, getJSON, type Place } from "../lib/api";
import { useLoad } from "../lib/hooks";
import type { Picture } from "../lib/types";

interface Point {
  x: number;
  y: number;
}

interface Stored {
  color: string;
  index?: number;
}

/** Its point counts in its frame. */
type Pixel = Point & Stored & { region?: string };

/** Returns the pixel that a frame has at a point of the picture. All frames' come at once, so that it keeps up with an animation. */
export function usePixel(place: Place, { bounds, frames, regions }: Picture, current: number, point?: Point): Pixel | undefined {
  const [x, y] = point ? [point.x - bounds.x, point.y - bounds.y] : [-1, -1];
  const over = x >= 0 && y >= 0 && x < bounds.width && y < bounds.height;
  const url = over ? apiURL("pixel", place, { every: "", x, y }) : "";
  const { value } = useLoad(url, async (signal) => {
    if (!over || !point) return undefined;
    return { point, of: frames, pixels: (await getJSON<{ frames: (Stored | null)[] }>(url, signal)).frames };
  });
  const [frame, stored] = [frames[current], value?.pixels[current]];
  if (!over || value?.of !== frames || !frame || !stored) return undefined;
  const own = { x: value.point.x - frame.x, y: value.point.y - frame.y };
  const region = regions.find((r) => own.x >= r.x && own.y >= r.y && own.x < r.x + r.width && own.y < r.y + r.height);
  return { ...own, ...stored, region: region?.name };
}

export function Readout({ pixel: { x, y, color, index, region } }: { pixel: Pixel }): JSX.Element {
  return (
    <output class="readout">
      <span>
        {x}, {y}
      </span>
      <i style={{ background: `#${color}` }} />
      <span>#{color.replace(/ff$/, "")}</span>
      {index !== undefined && <span>index {index}</span>}
      {region && <span>{region}</span>}
    </output>
  );
}
