import type { JSX } from "preact";
import { formatOf } from "../lib/api";
import { adjust, type Route } from "../lib/route";
import type { Entry } from "../lib/types";
import { grouped, kindNames } from "../lib/words";
import { Select } from "./controls";
import { Icon, type IconName } from "./Icon";

export interface Sifted {
  shown: Entry[];
  /** Each count is of what the other filters let through. */
  kinds: Map<string, number>;
  formats: Map<string, number>;
}

const byName = new Intl.Collator("en", { numeric: true });
const kindOrder = Object.keys(kindNames);
const pictorial = new Set(["folder", "image", "movie", "model", "sound"]);

const orders: Record<string, ((a: Entry, b: Entry) => number) | undefined> = {
  "": (a, b) => Number(!pictorial.has(a.kind)) - Number(!pictorial.has(b.kind)),
  name: (a, b) => byName.compare(a.path, b.path),
  size: (a, b) => b.size - a.size,
  kind: (a, b) => kindOrder.indexOf(a.kind) - kindOrder.indexOf(b.kind),
};

export function sift(entries: Entry[], { path, search, kind, format, sort, scope }: Route): Sifted {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const sifted: Sifted = { shown: [], kinds: new Map(), formats: new Map() };
  const count = (counts: Map<string, number>, key: string): void => void counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const entry of entries) {
    if (entry.kind === "folder" && scope !== "here") continue;
    const name = words.length > 0 ? `${entry.path.slice(path.length)} ${entry.label ?? ""}`.toLowerCase() : "";
    if (!words.every((word) => name.includes(word))) continue;
    const kinds = ["", entry.format === "unknown" ? "unknown" : entry.kind, ...(entry.error ? ["failed"] : [])];
    const [ofKind, ofFormat] = [kinds.includes(kind), !format || entry.format === format];
    if (ofFormat) for (const key of kinds) count(sifted.kinds, key);
    if (ofKind) count(sifted.formats, entry.format);
    if (ofKind && ofFormat) sifted.shown.push(entry);
  }
  const order = orders[sort];
  if (order) sifted.shown.sort(order);
  return sifted;
}

const chips = Object.entries({ "": "All", ...kindNames, unknown: "Unknown", failed: "Failed" });

export function Filters({ sifted, route }: { sifted: Sifted; route: Route }): JSX.Element {
  const ids = [...new Set([...sifted.formats.keys(), route.format])].filter(Boolean).sort();
  const formats = ids.map((id) => [id, `${id} (${grouped(sifted.formats.get(id) ?? 0)})`] as const);
  return (
    <div class="filters">
      <div class="chips" role="group" aria-label="Kind">
        {chips.map(([kind, title]) => {
          const count = sifted.kinds.get(kind) ?? 0;
          return count === 0 && kind !== route.kind && kind !== "" ? null : (
            <button key={kind} class="chip" value={kind} aria-pressed={kind === route.kind} onClick={() => adjust({ kind: kind === route.kind ? "" : kind })}>
              {kind && <Icon name={kind as IconName} />}
              {title} <small>{grouped(count)}</small>
            </button>
          );
        })}
      </div>
      <span title={formatOf(route.format)?.title}>
        <Select label="Format" value={route.format} choices={[["", "Any format"], ...formats]} onChange={(format) => adjust({ format })} />
      </span>
      <Select label="Order" value={route.sort} onChange={(sort) => adjust({ sort })}
        choices={[["", "Media first"], ["stored", "As stored"], ["name", "By name"], ["kind", "By kind"], ["size", "By size"]]} />
    </div>
  );
}
