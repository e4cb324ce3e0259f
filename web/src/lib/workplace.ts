// What the user has worked out about one game. The browser keeps it, and docs/viewer.md gives its form.
import { computed, effect, signal } from "@preact/signals";
import { about, keepUploadsIn, learnFormat, readAs, upload } from "./api";
import { keptFile, sweepFiles } from "./files";
import type { Format, Reading, Step } from "./types";

const version = 1;

export interface Description {
  id: string;
  text: string;
  format: Format;
}

interface Workplace {
  version: number;
  readings: Reading[];
  descriptions: Description[];
  steps: Step[];
  /** The id of the steps as an upload. */
  edits: string;
  /** Work that has no bearing on the game yet, such as a half-typed text or a tuned guess. */
  jottings: Record<string, string>;
}

const empty: Workplace = { version, readings: [], descriptions: [], steps: [], edits: "", jottings: {} };
const key = `workplace ${about.id}`;

/** Says why the work is not being kept. */
export const keepingProblem = signal("");
let isForeign = false;

function load(): Workplace {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? JSON.stringify(empty)) as Workplace;
    if (stored.version === version) return { ...empty, ...stored };
    keepingProblem.value = "A later Trowel has saved work on this game. It is left alone, and what you do now is not kept.";
  } catch {
    keepingProblem.value = "The saved work on this game cannot be read. It is left alone, and what you do now is not kept.";
  }
  isForeign = true;
  return empty;
}

const state = signal(load());
addEventListener("storage", (event) => {
  if (event.key === key) state.value = load();
});
effect(() => state.value.descriptions.forEach(({ format }) => learnFormat(format)));

function update(change: Partial<Workplace>): void {
  state.value = { ...state.value, ...change };
  if (isForeign) return;
  try {
    localStorage.setItem(key, JSON.stringify(state.value));
    keepingProblem.value = "";
  } catch {
    keepingProblem.value = "The browser has no room to keep your latest work, so a reload would lose it. Save your edits now.";
  }
}

export const readings = computed(() => state.value.readings);
export const descriptions = computed(() => state.value.descriptions);
export const steps = computed(() => state.value.steps);
export const edits = computed(() => state.value.edits);

/** Keeps how a file is read. With no way, it is read as detected again. */
export function remember(path: string, way?: Omit<Reading, "at">): void {
  update({ readings: readAs({ path, readings: readings.value, edits: "" }, way).readings });
}

/** Keeps a description, and reads a file with it. It takes the place of the file's last one of that format, in all files that have that. */
export function describe(path: string, description: Description): void {
  const last = readings.value.find(({ at }) => at === path)?.using;
  const earlier = descriptions.value.find(({ id, format }) => id === last && format.id === description.format.id);
  const hasEdits = steps.value.some((step) => step.read.some((reading) => reading.using === last));
  update({
    descriptions: [...descriptions.value.filter((other) => other.id !== description.id && (other !== earlier || hasEdits)), description],
    readings: readings.value.map((reading) => (earlier && reading.using === last ? { ...reading, using: description.id } : reading)),
  });
  remember(path, { using: description.id });
}

export function setSteps(list: Step[], id: string): void {
  update({ steps: list, edits: id });
}

export function jotting(name: string): string | undefined {
  return state.value.jottings[name];
}

/** Returns the rest of the name of each jotting of a kind. */
export function jottingsOf(kind: string): string[] {
  return Object.keys(state.value.jottings)
    .filter((name) => name.startsWith(`${kind} `))
    .map((name) => name.slice(kind.length + 1));
}

/** Keeps a jotting, or with no text drops it. Its name starts with its kind, as in "text ReadMe". */
export function jot(name: string, text?: string): void {
  const others = Object.entries(state.value.jottings).filter(([other]) => other !== name);
  update({ jottings: Object.fromEntries(text === undefined ? others : [...others, [name, text]]) });
}

/** All that this page has uploaded, for what is only being tried. */
const uploaded = new Map<string, Blob>();

/** Uploads data, and holds on to it in case the Go side asks again. */
export async function hold(data: Blob, signal?: AbortSignal): Promise<string> {
  const id = await upload(data, signal);
  uploaded.set(id, data);
  return id;
}

export function held(id: string): Blob | undefined {
  return uploaded.get(id);
}

keepUploadsIn(async (id) => {
  const text = id === edits.peek() ? JSON.stringify(steps.peek()) : descriptions.peek().find((description) => description.id === id)?.text;
  // The kept copy comes first, as a file on disk may have changed since it was dropped.
  return text === undefined ? ((await keptFile(id).catch(() => undefined)) ?? uploaded.get(id)) : new Blob([text]);
});

if (!isForeign && localStorage.getItem(key)) {
  const used = (id: string): boolean => uploaded.has(id) || steps.peek().some((step) => step.files?.some((file) => file.id === id));
  sweepFiles(used).catch(() => undefined); // they only take room
}
