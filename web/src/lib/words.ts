import { about } from "./api";
import type { Entry, Kind } from "./types";

export const kindNames: Record<Kind | "code" | "unknown", string> = {
  image: "Pictures",
  movie: "Movies",
  model: "Models",
  sound: "Sounds",
  text: "Texts",
  table: "Tables",
  code: "Programs",
  archive: "Archives",
  folder: "Folders",
  other: "Other",
  unknown: "Unknown",
};

export function nameOf(path: string): string {
  return path ? path.slice(path.lastIndexOf("/") + 1) : about.name;
}

export function grouped(n: number): string {
  return n.toLocaleString("en");
}

export function counted(n: number, noun: string): string {
  return `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function byteSize(size: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let [scaled, power] = [size, 0];
  for (; Math.round(scaled) >= 1000 && power < units.length - 1; power++) scaled /= 1000;
  return `${scaled.toFixed(power > 0 && scaled < 9.95 ? 1 : 0)} ${units[power]}`;
}

export function clockTime(seconds: number, decimals = 2): string {
  const rounded = Number(seconds.toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

export function hex(n: number, digits = 0): string {
  return n.toString(16).toUpperCase().padStart(digits, "0");
}

export function factText(value: unknown): string {
  if (Array.isArray(value)) return value.map(factText).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return String(value);
}

/** Returns the one figure that says most about an entry. */
export function caption(entry: Entry): string {
  const { width, height, seconds } = entry.facts ?? {};
  if (typeof seconds === "number" && entry.kind !== "image") return seconds < 10 ? `${seconds.toFixed(1)} s` : clockTime(seconds, 0);
  if (typeof width === "number" && typeof height === "number") return `${width}×${height}`;
  return entry.part || entry.kind === "folder" ? "" : byteSize(entry.size);
}

/** Joins the phrases that apply. */
export function joined(separator: string, ...phrases: (string | false | undefined)[]): string {
  return phrases.filter(Boolean).join(separator);
}
