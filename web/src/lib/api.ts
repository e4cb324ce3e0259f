import type { About, Format } from "./types";

/** A path below what is served, and how to read it: the file `at`, as the format `as`, with settings. */
export interface Place {
  path: string;
  at: string;
  as: string;
  set: string[];
}

type Parameters = Record<string, string | number>;

export function placeQuery(place: Place): URLSearchParams {
  const query = new URLSearchParams(place.path ? { path: place.path } : {});
  if (place.as || place.set.length > 0) {
    if (place.at !== place.path) query.set("at", place.at);
    if (place.as) query.set("as", place.as);
    for (const setting of place.set) query.append("set", setting);
  }
  return query;
}

export function apiURL(route: string, place: Place, parameters: Parameters = {}): string {
  const query = placeQuery(place);
  for (const [key, value] of Object.entries(parameters)) query.set(key, String(value));
  return `/api/${route}?${query.toString()}`;
}

/** Like fetch, but a refusal becomes an error in the server's words. */
export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, init).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new Error("Trowel does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(body.error ?? response.statusText);
}

export async function getJSON<T>(url: string, signal?: AbortSignal): Promise<T> {
  return (await (await request(url, { signal })).json()) as T;
}

/** Yields the values of an answer with one JSON value a line, in the batches in which they arrive. */
export async function* readLines<T>(response: Response): AsyncGenerator<T[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    yield lines.map((line) => JSON.parse(line) as T);
  }
}

/** Returns the loss that the server notes beside an answer that is not JSON. */
export function damageOf(response: Response): string {
  return decodeURIComponent(response.headers.get("Trowel-Error") ?? "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const about = await getJSON<About>("/api/about");

export function formatOf(id: string): Format | undefined {
  return about.formats.find((format) => format.id === id);
}
