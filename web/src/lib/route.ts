import { computed, effect, signal } from "@preact/signals";
import { nearestReading, type Place } from "./api";
import { edits, readings, remember } from "./workplace";

const viewKeys = ["view", "part", "search", "kind", "format", "scope", "sort", "offset", "line", "guess", "address", "code"] as const;

type Address = Record<"path" | (typeof viewKeys)[number], string>;

/** What is shown: all that the address holds, with the workplace's readings and edits. */
export type Route = Place & Address;

function parse(search: string): Address {
  const query = new URLSearchParams(search);
  return Object.fromEntries(["path", ...viewKeys].map((key) => [key, query.get(key) ?? ""])) as Address;
}

/** A bookmark may say how its file is read. After Back or a reload the workplace knows better. */
function takeBookmark(): void {
  const query = new URLSearchParams(location.search);
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (arrival?.type !== "navigate" || !(query.has("as") || query.has("set"))) return;
  remember(query.get("at") ?? query.get("path") ?? "", { as: query.get("as") ?? undefined, set: query.getAll("set") });
}
takeBookmark();

const address = signal(parse(location.search));
addEventListener("popstate", () => (address.value = parse(location.search)));

export const route = computed((): Route => ({ ...address.value, readings: readings.value, edits: edits.value }));

function hrefOf(query: URLSearchParams): string {
  return location.pathname + (query.size > 0 ? `?${query.toString().replaceAll("%2F", "/")}` : "");
}

function queryOf(to: Address): URLSearchParams {
  return new URLSearchParams((["path", ...viewKeys] as const).filter((key) => to[key]).map((key) => [key, to[key]]));
}

export function href(to: Address): string {
  return hrefOf(queryOf(to));
}

/** Adds the nearest reading, so that the address means the same in another browser. */
function bookmarkOf(to: Route): string {
  const query = queryOf(to);
  const nearest = nearestReading(to);
  if (nearest && !nearest.using) {
    if (nearest.at !== to.path) query.set("at", nearest.at);
    if (nearest.as) query.set("as", nearest.as);
    for (const setting of nearest.set ?? []) query.append("set", setting);
  }
  return hrefOf(query);
}

const writeAddress = (): void => history.replaceState(null, "", bookmarkOf(route.peek()));

// The address follows a slider a moment later, as browsers refuse a flood of changes.
effect(() => {
  void route.value;
  const pending = setTimeout(writeAddress, 150);
  return () => clearTimeout(pending);
});

/** Moves to a route, as a step that Back undoes. */
export function go(to: Route): void {
  if (href(to) !== href(route.value)) history.pushState(null, "", bookmarkOf(to));
  address.value = to;
}

/** Changes the route in place. */
export function adjust(change: Partial<Address>): void {
  address.value = { ...address.value, ...change };
  if (!change.offset) writeAddress();
}

/** Returns the place of another path, with the same readings and edits. */
export function placeOf(path: string, from: Place = route.value): Place {
  return { path, readings: from.readings, edits: from.edits };
}

export function routeTo(path: string, view: Partial<Address> = {}): Route {
  return { ...parse(""), ...placeOf(path), ...view };
}

/** Returns the attributes of a link that stays in the page, unless the user asks for a new tab. `first` runs in either case. */
export function linkTo(to: Route, first?: () => void): { href: string; onClick: (event: MouseEvent) => void } {
  return {
    href: href(to),
    onClick(event) {
      first?.();
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(to);
    },
  };
}
