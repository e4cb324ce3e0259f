import { signal } from "@preact/signals";
import { placeQuery, type Place } from "./api";

const viewKeys = ["view", "part", "search", "kind", "format", "scope", "sort", "offset", "guess", "address", "code"] as const;

/** All that the address holds. */
export type Route = Place & Record<(typeof viewKeys)[number], string>;

function parse(search: string): Route {
  const query = new URLSearchParams(search);
  const path = query.get("path") ?? "";
  const view = Object.fromEntries(viewKeys.map((key) => [key, query.get(key) ?? ""]));
  return { ...view, path, at: query.get("at") ?? path, as: query.get("as") ?? "", set: query.getAll("set") } as Route;
}

export const route = signal(parse(location.search));
addEventListener("popstate", () => (route.value = parse(location.search)));

export function href(to: Route): string {
  const query = placeQuery(to);
  for (const key of viewKeys) if (to[key]) query.set(key, to[key]);
  return query.size > 0 ? `/?${query.toString().replaceAll("%2F", "/")}` : "/";
}

/** Moves to a route, as a step that Back undoes. */
export function go(to: Route): void {
  if (href(to) !== href(route.value)) history.pushState(null, "", href(to));
  route.value = to;
}

let pending = 0;

/** Changes the route in place. The address follows a moment later, as browsers refuse a flood of changes. */
export function adjust(change: Partial<Route>): void {
  const adjusted = (route.value = { ...route.value, ...change });
  const write = (): void => {
    if (route.value === adjusted) history.replaceState(null, "", href(adjusted));
  };
  clearTimeout(pending);
  if (change.set || change.offset) pending = setTimeout(write, 150);
  else write();
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** Returns the place of a path, which keeps the present settings if they were made at or above it. */
export function placeOf(path: string, from: Place = route.value): Place {
  const keeps = (from.as !== "" || from.set.length > 0) && isWithin(path, from.at);
  return keeps ? { path, at: from.at, as: from.as, set: from.set } : { path, at: path, as: "", set: [] };
}

export function routeTo(path: string, view: Partial<Route> = {}): Route {
  return { ...parse(""), ...placeOf(path), ...view };
}

/** Returns the attributes of a link that stays in the page, unless the user asks for a new tab. */
export function linkTo(to: Route): { href: string; onClick: (event: MouseEvent) => void } {
  return {
    href: href(to),
    onClick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(to);
    },
  };
}
