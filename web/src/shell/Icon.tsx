import type { JSX } from "preact";

const page = "M6 3h8l5 5v13H6zM14 3v5h5";

const outlines = {
  image: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
  sound: "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
  movie: "M4 5h16v14H4zM8 5v14M16 5v14M4 9.5h4M4 14.5h4M16 9.5h4M16 14.5h4",
  model: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  text: "M5 6h14M5 10h14M5 14h14M5 18h8",
  table: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14",
  archive: "M3.5 5h17v4h-17zM5 9v10h14V9M10 13h4",
  folder: "M3.5 5.5h6l2 2.5h9v11h-17z",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  other: page,
  unknown: `${page}M10.5 12.5a2 2 0 1 1 2 2v.5M12.5 18h.01`,
  failed: "M12 4l9 16H3zM12 10v4M12 17h.01",
  search: "M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5L20 20",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  play: "M8 5v14l11-7z",
  pause: "M7.5 5.5h2v13h-2zM14.5 5.5h2v13h-2z",
  back: "M18 6v12l-9-6zM6 6v12",
  forward: "M6 6v12l9-6zM18 6v12",
  loop: "M4 12V8h15M16 5l3 3-3 3M20 12v4H5M8 13l-3 3 3 3",
  volume: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM15.5 9a4.5 4.5 0 0 1 0 6M18 6.5a8 8 0 0 1 0 11",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  undo: "M8 5L4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H10",
  copy: "M9 9h11v11H9zM15 6V4H4v11h2",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  sun: "M12 8a4 4 0 1 0 .01 0M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
  moon: "M10 4a8.2 8.2 0 1 0 10 10A7.5 7.5 0 0 1 10 4z",
  tree: "M3.5 5h17v14h-17zM9.5 5v14",
  panel: "M3.5 5h17v14h-17zM14.5 5v14",
  keys: "M3 6.5h18v11H3zM7 10h.01M10.3 10h.01M13.7 10h.01M17 10h.01M8 14h8",
};

export type IconName = keyof typeof outlines;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={outlines[name]} />
    </svg>
  );
}

export function iconOf(entry: { kind: IconName; format: string; code?: boolean; error?: string }): IconName {
  if (entry.error) return "failed";
  if (entry.code) return "code";
  return entry.format === "unknown" ? "unknown" : entry.kind;
}
