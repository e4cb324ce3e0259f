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
  for_writing?: boolean;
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
  edits: boolean;
  rebuilds: boolean;
  options?: Option[];
  targets?: Target[];
}

export interface About {
  name: string;
  /** As it stands at the start of messages. */
  path: string;
  /** Tells what is served from other games. */
  id: string;
  folder: boolean;
  /** It is a folder that is saved file by file. */
  loose: boolean;
  upload_limit: number;
  import_options: Option[];
  version: string;
  system: string;
  formats: Format[];
  targets: Target[];
  settings: Record<string, string> | null;
}

/** How the file at a path, with all that it holds, is read: as a format or with a description, and with settings of the form KEY=VALUE. */
export interface Reading {
  at: string;
  as?: string;
  using?: string;
  set?: string[];
}

export interface GameString {
  /** With the offset, this is its place for the library. It is no path of the page. */
  path: string;
  offset: number;
  text: string;
  translation: string;
  room?: number;
  signed?: boolean;
  used_by?: string[];
}

export interface StepFile {
  name: string;
  /** That of its upload. */
  id: string;
  size: number;
}

/** One pending edit. */
export interface Step {
  action: "replace" | "add" | "remove" | "translate";
  /** What is changed, or what gains the files. */
  path: string;
  read: Reading[];
  files?: StepFile[];
  main?: string;
  /** The file was typed in the page. */
  typed?: boolean;
  raw?: boolean;
  set?: string[];
  charset?: string;
  strings?: GameString[];
}

export interface Change {
  path: string;
  format: string;
  old_size: number;
  size: number;
  notes: string[];
  warnings: string[];
  losses: string[];
}

/** What became of a step. Its messages are in the library's words. */
export interface Outcome {
  changes: Change[];
  error: string;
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
  /** It belongs to a file beside it, as a track does to its cue sheet. */
  piece?: boolean;
  /** It is a member whose bytes a part of its file shows, so it is no file of its own to `convert`. */
  covered?: boolean;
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
  fps?: number;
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
  description?: string;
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
