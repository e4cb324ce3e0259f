/** Where the Go side runs: in a server, or in a worker of the static page. */
export interface Host {
  fetch(url: string, init?: RequestInit): Promise<Response>;
  /** Has the browser save what an address gives. */
  save(url: string, name: string): void;
  /** Returns an address from which an element can load the same by itself, until the signal comes. */
  source(url: string, signal: AbortSignal): Promise<string>;
  /** Goes back to the choice of a game. */
  close?(): void;
}

declare global {
  /** The static page sets this before it loads the viewer. */
  var trowelHost: Host | undefined;
}

export function clickLink(href: string, download: string): void {
  Object.assign(document.createElement("a"), { href, download }).click();
}

export const host: Host = globalThis.trowelHost ?? {
  fetch: (url, init) => fetch(url, init),
  save: clickLink,
  source: (url) => Promise.resolve(url),
};
