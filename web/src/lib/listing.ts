import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { apiURL, messageOf, readLines, reconnected, request, type Place } from "./api";
import { Recent } from "./recent";
import type { Entry } from "./types";

type Line = Entry | { end: true; truncated: boolean };

const mostBreaks = 3;

/** The entries of a folder, which arrive bit by bit. */
export class Listing {
  /** Read this to be told of changes. */
  readonly version = signal(0);
  entries: Entry[] = [];
  done = false;
  checked = false;
  truncated = false;
  error = "";

  private readonly positions = new Map<string, number>();
  private users = 0;
  private loading?: AbortController;
  private redraw = 0;

  constructor(private readonly url: string) {}

  /** Loads the listing for as long as anyone holds it, and returns the function that lets go. */
  hold(): () => void {
    if (this.users++ === 0 && this.error) this.retry();
    else if (!this.done && !this.loading) this.load();
    return () => {
      this.users--;
      // The next holder often comes in the same render.
      setTimeout(() => {
        if (this.users > 0) return;
        this.loading?.abort();
        this.loading = undefined;
      }, 100);
    };
  }

  retry(): void {
    this.loading?.abort();
    this.done = this.checked = this.truncated = false;
    this.error = "";
    this.load();
    this.announce(0);
  }

  private load(): void {
    const { signal } = (this.loading = new AbortController());
    void this.read(this.url, signal).then(() => {
      if (!signal.aborted) this.done = true;
    });
  }

  /** Has the server decode every file, to find those that fail. */
  async check(signal: AbortSignal): Promise<void> {
    await this.read(`${this.url}&check`, signal);
    this.checked = !signal.aborted;
  }

  /** Notes a loss that a thumbnail met. */
  fail(entry: Entry, error: string): void {
    if (!entry.error && this.positions.has(entry.path)) this.take([{ ...entry, error }]);
  }

  private async read(url: string, signal: AbortSignal): Promise<void> {
    try {
      for (let breaks = 0; !(await this.readToEnd(url, signal)); breaks++) {
        signal.throwIfAborted();
        if (breaks === mostBreaks) throw new Error("The list broke off.");
        await reconnected();
      }
    } catch (error) {
      if (!signal.aborted) this.error = messageOf(error);
    }
    this.announce(0);
  }

  /** Tells whether the answer came whole. */
  private async readToEnd(url: string, signal: AbortSignal): Promise<boolean> {
    const response = await request(url, { signal });
    try {
      for await (const lines of readLines<Line>(response)) {
        this.take(lines);
        if (lines.some((line) => "end" in line)) return true;
      }
    } catch {
      // The connection broke, which is the same as an early end.
    }
    return false;
  }

  private take(lines: Line[]): void {
    const hadScreenful = this.entries.length > 100;
    for (const line of lines) {
      if ("end" in line) {
        this.truncated ||= line.truncated; // a check leaves out the finds, and so may not reach the limit
        continue;
      }
      const position = this.positions.get(line.path) ?? this.entries.length;
      this.positions.set(line.path, position);
      this.entries[position] = line;
    }
    if (!this.redraw) this.announce(hadScreenful ? 200 : 0);
  }

  private announce(delay: number): void {
    clearTimeout(this.redraw);
    this.redraw = setTimeout(() => {
      this.redraw = 0;
      this.version.value++;
    }, delay);
  }
}

const shallow = new Recent<string, Listing>(500);
const deep = new Recent<string, Listing>(6);

export function listingOf(place: Place, parameters: Record<string, string> = {}): Listing {
  const url = apiURL("list", place, parameters);
  const kept = "deep" in parameters ? deep : shallow;
  let listing = kept.get(url);
  if (!listing) kept.set(url, (listing = new Listing(url)));
  return listing;
}

export function useListing(place: Place, parameters: Record<string, string> = {}): Listing {
  const listing = useMemo(() => listingOf(place, parameters), [apiURL("list", place, parameters)]);
  useEffect(() => listing.hold(), [listing]);
  void listing.version.value;
  return listing;
}
