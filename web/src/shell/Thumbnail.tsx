import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { apiURL, damageOf, request, type Place } from "../lib/api";
import { useLoad } from "../lib/hooks";
import { Recent } from "../lib/recent";
import { Icon, type IconName } from "./Icon";

interface Preview {
  image?: { url: string; width: number; height: number };
  text?: string;
  damage: string;
}

const previews = new Recent<string, Preview>(48e6, (preview) => preview.image && URL.revokeObjectURL(preview.image.url));

/** Fetches by hand, since an image element would go on loading after it had scrolled away. */
async function load(url: string, signal: AbortSignal): Promise<Preview> {
  const response = await request(url, { signal });
  const data = await response.blob();
  const preview: Preview = { damage: damageOf(response) };
  if (data.type.startsWith("text/")) {
    preview.text = await data.text();
  } else if (data.size > 0) {
    const header = new DataView(await data.slice(16, 24).arrayBuffer()); // where a PNG has its size
    preview.image = { url: URL.createObjectURL(data), width: header.getUint32(0), height: header.getUint32(4) };
  }
  previews.set(url, preview, data.size + 2000);
  return preview;
}

interface Props {
  place: Place;
  icon: IconName;
  /** The room that there is, in pixels. */
  width: number;
  height: number;
  onDamage?: (error: string) => void;
}

export function Thumbnail({ place, icon, width, height, onDamage }: Props): JSX.Element | null {
  const url = apiURL("thumbnail", place);
  const kept = previews.get(url);
  const loaded = useLoad(url, (signal) => (kept ? Promise.resolve(kept) : load(url, signal)));
  const preview = kept ?? loaded.value;
  useLayoutEffect(() => {
    if (preview?.damage) onDamage?.(preview.damage);
  }, [preview]);

  if (preview?.text) return <pre class="excerpt">{preview.text}</pre>;
  if (!preview?.image) return preview || loaded.error ? <Icon name={icon} /> : null;
  const { image } = preview;
  const fit = Math.min(width / image.width, height / image.height);
  const nearlyFills = fit < 1.5 && Math.min((image.width * fit) / width, (image.height * fit) / height) > 0.82;
  if (icon === "sound") return <img class="wave" src={image.url} alt="" draggable={false} />;
  if (nearlyFills && icon !== "model") return <img class="cover" src={image.url} alt="" draggable={false} />;
  // Small art keeps a margin, and grows by steps so that its pixels stay square.
  const whole = Math.min(Math.floor(fit * 0.9), 6);
  const scale = whole === 0 ? fit * 0.94 : whole === 1 && fit > 1.65 ? 1.5 : whole;
  const style = { width: `${Math.max(image.width * scale, 1)}px`, height: `${Math.max(image.height * scale, 1)}px` };
  return (
    <img
      class={Number.isInteger(scale * devicePixelRatio) || scale > 2 ? "crisp" : ""}
      src={image.url}
      style={style}
      alt=""
      draggable={false}
    />
  );
}
