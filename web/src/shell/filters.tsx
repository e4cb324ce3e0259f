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
const pictorial = new Set(["image", "movie", "model", "sound"]);

/** Names the filter that an entry falls under. */
function sortOf(entry: Entry): string {
  if (entry.code) return "code";
  return entry.format === "unknown" ? "unknown" : entry.kind;
}

/** Puts first what there is most to see of. Parts follow whole files, as one file may have thousands. */
function rankOf(entry: Entry): number {
  if (pictorial.has(entry.kind)) return entry.part ? 2 : 1;
  return { folder: 0, other: 4, unknown: 5 }[sortOf(entry)] ?? 3;
}

const orders: Record<string, ((a: Entry, b: Entry) => number) | undefined> = {
  "": (a, b) => rankOf(a) - rankOf(b),
  name: (a, b) => byName.compare(a.path, b.path),
  size: (a, b) => b.size - a.size,
  kind: (a, b) => kindOrder.indexOf(sortOf(a)) - kindOrder.indexOf(sortOf(b)),
};

export function sift(entries: Entry[], { path, search, kind, format, sort, scope }: Route): Sifted {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const sifted: Sifted = { shown: [], kinds: new Map(), formats: new Map() };
  const count = (counts: Map<string, number>, key: string): void => void counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const entry of entries) {
    if (entry.kind === "folder" && scope !== "here") continue;
    const name = words.length > 0 ? `${entry.path.slice(path.length)} ${entry.label ?? ""}`.toLowerCase() : "";
    if (!words.every((word) => name.includes(word))) continue;
    const kinds = ["", sortOf(entry), ...(entry.error ? ["failed"] : [])];
    const [ofKind, ofFormat] = [kinds.includes(kind), !format || entry.format === format];
    if (ofFormat) for (const key of kinds) count(sifted.kinds, key);
    if (ofKind) count(sifted.formats, entry.format);
    if (ofKind && ofFormat) sifted.shown.push(entry);
  }
  const order = orders[sort];
  if (order) sifted.shown.sort(order);
  return sifted;
}

const chips = Object.entries({ "": "All", ...kindNames, failed: "Failed" });

interface Props {
  sifted: Sifted;
  route: Route;
}

export function Chips({ sifted, route }: Props): JSX.Element {
  return (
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
  );
}

export function Menus({ sifted, route }: Props): JSX.Element {
  const ids = [...new Set([...sifted.formats.keys(), route.format])].filter(Boolean).sort();
  const formats = ids.map((id) => [id, `${id} (${grouped(sifted.formats.get(id) ?? 0)})`] as const);
  return (
    <div class="menus" data-filtering={route.format !== "" || undefined}>
      <Select label="Format" value={route.format} choices={[["", "Any format"], ...formats]} onChange={(format) => adjust({ format })} />
      <Select label="Order" value={route.sort} onChange={(sort) => adjust({ sort })}
        choices={[["", "Media first"], ["stored", "As stored"], ["name", "By name"], ["kind", "By kind"], ["size", "By size"]]} />
    </div>
  );
}

/** The gallery's formats, the commonest first. A click filters by one. */
export function Census({ sifted, route }: Props): JSX.Element | null {
  const formats = [...sifted.formats].filter(([id]) => id !== "folder").sort(([, a], [, b]) => b - a);
  return formats.length < 2 ? null : (
    <section class="census">
      <h3>Formats inside</h3>
      {formats.map(([id, count]) => {
        const title = formatOf(id)?.title ?? "Unknown";
        return (
          <button key={id} class="row" value={id} title={title} aria-current={id === route.format} onClick={() => adjust({ format: id === route.format ? "" : id })}>
            <span class="grow">{title}</span>
            <small>{grouped(count)}</small>
          </button>
        );
      })}
    </section>
  );
}
