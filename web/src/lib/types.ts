// What the server sends. docs/viewer.md describes each route.

export type Kind = "image" | "sound" | "movie" | "model" | "text" | "table" | "archive" | "folder" | "other";
export type Facts = Record<string, unknown>;

export interface Option {
  key: string;
  help: string;
  default: string;
  choices?: string[];
  min?: number;
  max?: number;
}

export interface Target {
  id: string;
  title: string;
  kinds?: Kind[];
  missing?: string;
}

export interface Format {
  id: string;
  title: string;
  kind: Kind;
  evidence: string;
  members: boolean;
  decodes: boolean;
  copied: boolean;
  options?: Option[];
  targets?: Target[];
}

export interface About {
  name: string;
  folder: boolean;
  version: string;
  system: string;
  formats: Format[];
  targets: Target[];
  settings: Record<string, string> | null;
}

export interface Entry {
  path: string;
  label?: string;
  size: number;
  format: string;
  kind: Kind;
  facts?: Facts;
  container?: boolean;
  /** Digging found it in an unknown file or a program. */
  found?: boolean;
  code?: boolean;
  part?: boolean;
  parts?: number;
  error?: string;
}

export interface NodeInfo extends Entry {
  media: Entry[];
  modified?: string;
  warnings?: string[];
  near_misses?: Record<string, string>;
}

export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Frame extends Area {
  seconds: number;
  palette?: number;
}

export interface Picture {
  bounds: Area;
  frames: Frame[];
  palettes: string[];
  regions: (Area & { name: string })[];
}

export interface Loop {
  start: number;
  end: number;
  ping_pong: boolean;
}

export interface Sound {
  rate: number;
  channels: number;
  length: number;
  block: number;
  loops: Loop[];
  markers: { name: string; position: number }[];
}

export interface Movie {
  width: number;
  height: number;
  times: number[];
  seconds: number;
  sound?: Sound;
  sound_start: number;
}

export interface Table {
  columns: string[];
  rows: string[][];
  truncated: boolean;
}

export type Media = { error: string; warnings: string[] } & (
  | ({ kind: "image" } & Picture)
  | ({ kind: "sound" } & Sound)
  | ({ kind: "movie" } & Movie)
  | ({ kind: "table" } & Table)
  | { kind: "text"; text: string; source?: string; truncated: boolean }
  | { kind: "model" | "other" }
);

export interface Field {
  name: string;
  offset: number;
  size: number;
  value?: string;
  gap?: boolean;
  detached?: boolean;
  children?: Field[];
}

export interface Guess {
  kind: string;
  title: string;
  confidence: number;
  evidence: string[];
  format: string;
  set?: Record<string, string>;
  layout?: string;
}

export interface Findings {
  guesses: Guess[];
  entropy: number[];
  verdict: string;
  sampled?: string[];
}

export interface Block {
  name: string;
  kind: string;
  address: number;
  size: number;
}

export interface CodeLine {
  address: number;
  bytes?: string;
  text: string;
  links?: { start: number; end: number; address: number }[];
}
