// The one way to the Go side. Addresses are relative, so the page works under any path.
import { signal } from "@preact/signals";
import { host } from "./host";
import { plain, setServed, withPlainMessages } from "./messages";
import { isWithin, parentOf } from "./paths";
import type { About, Format, Reading } from "./types";

/** A path below what is served, and all that bears on what it shows. */
export interface Place {
  path: string;
  /** Of any paths. A request takes along those that bear on it. */
  readings: Reading[];
  /** The id of the uploaded list of edits, or "" for the original. */
  edits: string;
}

/** Returns the place with its own file read another way, or with no way as it is detected. */
export function readAs(place: Place, way: Omit<Reading, "at"> = {}): Place {
  const others = place.readings.filter((reading) => reading.at !== place.path);
  const isUsual = !way.as && !way.using && !way.set?.length;
  return { path: place.path, edits: place.edits, readings: isUsual ? others : [...others, { ...way, at: place.path }] };
}

export function readingOf({ path, readings }: Place): Reading | undefined {
  return readings.find((reading) => reading.at === path);
}

/** Returns the reading of the place's own file, or else that of the nearest one above it. */
export function nearestReading({ path, readings }: Place): Reading | undefined {
  const above = readings.filter(({ at }) => isWithin(path, at));
  return above.sort((a, b) => b.at.length - a.at.length)[0];
}

/** The place for a route that is about no file. */
export function wholeGame(edits = ""): Place {
  return { path: "", readings: [], edits };
}

type Parameters = Record<string, string | number | string[]>;

/** These routes go through all that a place holds. */
const deepRoutes = ["download", "strings", "search"];

export function apiURL(route: string, { path, readings, edits }: Place, parameters: Parameters = {}): string {
  const query = new URLSearchParams(path ? { path } : {});
  const deep = deepRoutes.includes(route) || "deep" in parameters;
  for (const reading of readings) {
    const below = deep ? isWithin(reading.at, path) : route === "list" && parentOf(reading.at) === path;
    if (below || isWithin(path.toLowerCase(), reading.at.toLowerCase())) query.append("read", JSON.stringify(reading));
  }
  if (edits) query.set("edits", edits);
  for (const [key, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) query.append(key, String(value));
  }
  return `api/${route}?${query.toString()}`;
}

/** The Go side does not answer, and requests are waiting for it. */
export const offline = signal(false);

let comeback: Promise<void> | undefined;
let servedID = "";

/** Waits until the Go side answers again. If it then serves another game, the page starts anew. */
export function reconnected(): Promise<void> {
  const wait = async (): Promise<void> => {
    for (let pause = 100; ; pause = Math.min(pause * 2, 2000)) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      const now = await host
        .fetch("api/about")
        .then((response) => response.json() as Promise<About>)
        .catch(() => undefined);
      offline.value = !now;
      if (now && servedID && now.id !== servedID) location.replace(location.pathname);
      else if (now) break;
    }
    comeback = undefined;
  };
  return (comeback ??= wait());
}

/** A request that breaks this often while the Go side answers others is itself at fault. */
const tries = 4;

let findUpload: (id: string) => Promise<Blob | undefined> = () => Promise.resolve(undefined);

/** Names where the page keeps its uploads, which the Go side asks for again after a restart. */
export function keepUploadsIn(find: typeof findUpload): void {
  findUpload = find;
}

/** Hands data to the Go side, and returns the id that stands for it. The same data always get the same id. */
export async function upload(data: Blob, signal?: AbortSignal): Promise<string> {
  const response = await request("api/upload", { method: "POST", body: data, signal });
  return ((await response.json()) as { id: string }).id;
}

const handingOver = new Map<string, Promise<unknown>>();

function handOver(id: string): Promise<unknown> {
  const send = async (): Promise<unknown> => {
    const data = await findUpload(id);
    if (!data) throw new Error("The browser no longer has a file of the edits. Undo that edit, and make it again.");
    return upload(data);
  };
  if (!handingOver.has(id))
    handingOver.set(
      id,
      send().finally(() => handingOver.delete(id)),
    );
  return handingOver.get(id) ?? send();
}

/** Like fetch, but it outlasts a restart of the Go side, and a refusal becomes an error in the server's words. */
export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  for (let broken = 0, asked = 0; ;) {
    const response = await host.fetch(url, init).catch(() => undefined);
    init.signal?.throwIfAborted();
    if (response?.ok) return response;
    if (!response) {
      if (++broken === tries) throw new Error("Trowel does not answer this request.");
      await reconnected();
      continue;
    }
    const body = (await response.json().catch(() => ({}))) as { error?: string; missing?: string[] };
    if (!body.missing || ++asked > 2 * tries) throw new Error(plain(body.error ?? response.statusText));
    for (const id of body.missing) await handOver(id);
  }
}

export async function getJSON<T>(url: string, signal?: AbortSignal): Promise<T> {
  return withPlainMessages((await (await request(url, { signal })).json()) as T);
}

/** Yields the values of an answer with one JSON value a line, in the batches in which they arrive. */
export async function* readLines<T>(response: Response, reword = true): AsyncGenerator<T[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    const values = lines.map((line) => JSON.parse(line) as T);
    yield reword ? values.map(withPlainMessages) : values;
  }
}

/** Has the browser save what an address of the API gives. */
export function saveFrom(url: string, name = ""): void {
  host.save(url.replace(/^\//, ""), name);
}

/** Returns the loss that the server notes beside an answer that is not JSON. */
export function damageOf(response: Response): string {
  return plain(decodeURIComponent(response.headers.get("Trowel-Error") ?? ""));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const about = await getJSON<About>("api/about");
servedID = about.id;
setServed(about.path, about.name);

/** The formats of the user's descriptions, by id. */
const describedFormats = new Map<string, Format>();

/** Descriptions of several files may share an id, and the page then offers what any of them can do. */
export function learnFormat(format: Format): void {
  const { decodes, edits } = describedFormats.get(format.id) ?? format;
  describedFormats.set(format.id, { ...format, decodes: decodes || format.decodes, edits: edits || format.edits });
}

export function formatOf(id: string): Format | undefined {
  return about.formats.find((format) => format.id === id) ?? describedFormats.get(id);
}
