// What the page and the Go program in its worker (internal/wasm) tell each other.

/** A file that the user chose, or with no file an empty folder. */
export interface Chosen {
  path: string;
  file?: File;
}

export type ToEngine =
  | { type: "open"; files: Chosen[] }
  | { type: "request"; id: number; method: string; url: string; headers: [string, string][]; body?: Blob }
  /** The page has read one more chunk of an answer. */
  | { type: "taken"; id: number }
  | { type: "cancel"; id: number };

export type Answer =
  | { type: "head"; id: number; status: number; headers: [string, string][] }
  | { type: "chunk"; id: number; data: Uint8Array }
  | { type: "end"; id: number; whole: boolean };

export type FromEngine = Answer | { type: "ready" } | { type: "opened"; name: string } | { type: "failed"; error: string };
