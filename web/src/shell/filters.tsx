import type { JSX } from "preact";
import { formatOf } from "../lib/api";
import { sentence } from "../lib/messages";
import { adjust, type Route } from "../lib/route";
import type { Entry } from "../lib/types";
import { counted, grouped, joined, kindNames } from "../lib/words";
import { Select } from "./controls";
import { Icon, type IconName } from "./Icon";

/** Files are counted as `convert` counts them, and what lies in them apart. */
type Tally = Record<"files" | "folders" | "parts" | "found", number>;

export interface Sifted {
  shown: Entry[];
  total: Tally;
  /** Each count is of what the other filters let through. */
  kinds: Map<string, Tally>;
  formats: Map<string, Tally>;
}

const nothing = (): Tally => ({ files: 0, folders: 0, parts: 0, found: 0 });

export function tallyText({ files, folders, parts, found }: Tally = nothing(), inFull = false): string {
  const showsFiles = files + folders > 0 || parts + found === 0;
  return joined(
    " + ",
    showsFiles && (inFull ? counted(files, "file") : grouped(files + folders)),
    inFull && folders > 0 && counted(folders, "folder"),
    parts > 0 && counted(parts, "part"),
    found > 0 && `${grouped(found)} found`,
  );
}

function countsAs(entry: Entry): keyof Tally {
  if (entry.part || entry.covered) return "parts";
  if (entry.found) return "found";
  return entry.kind === "folder" ? "folders" : "files";
}

function count(tallies: Map<string, Tally>, key: string, entry: Entry): void {
  const tally = tallies.get(key) ?? nothing();
  tally[countsAs(entry)]++;
  tallies.set(key, tally);
}

const byName = new Intl.Collator("en", { numeric: true });
const kindOrder = [...Object.keys(kindNames), "failed"];
const pictorial = new Set(["image", "movie", "model", "sound"]);

/** Names the filter that an entry falls under. */
function categoryOf(entry: Entry): string {
  if (entry.error && !entry.found) return "failed"; // nobody promised that a find is whole
  if (entry.code) return "code";
  return entry.format === "unknown" && !entry.piece ? "unknown" : entry.kind;
}

/** Puts first what there is most to see of. Parts follow whole files, as one file may have thousands. */
function rankOf(entry: Entry): number {
  if (pictorial.has(entry.kind)) return entry.part ? 2 : 1;
  return { folder: 0, other: 4, unknown: 5 }[categoryOf(entry)] ?? 3;
}

const orders: Record<string, ((a: Entry, b: Entry) => number) | undefined> = {
  "": (a, b) => rankOf(a) - rankOf(b),
  name: (a, b) => byName.compare(a.path, b.path),
  size: (a, b) => b.size - a.size,
  kind: (a, b) => kindOrder.indexOf(categoryOf(a)) - kindOrder.indexOf(categoryOf(b)),
};

export function sift(entries: Entry[], { path, search, kind, format, sort, scope }: Route): Sifted {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const sifted: Sifted = { shown: [], total: nothing(), kinds: new Map(), formats: new Map() };
  for (const entry of entries) {
    if (entry.kind === "folder" && scope !== "here") continue;
    const name = words.length > 0 ? `${entry.path.slice(path.length)} ${entry.label ?? ""}`.toLowerCase() : "";
    if (!words.every((word) => name.includes(word))) continue;
    const kinds = ["", categoryOf(entry)];
    // That no format fits a file which failed, or a piece of another, says nothing.
    const ownFormat = entry.format === "unknown" && !kinds.includes("unknown") ? "" : entry.format;
    const [ofKind, ofFormat] = [kinds.includes(kind), !format || ownFormat === format];
    if (ofFormat) for (const key of kinds) count(sifted.kinds, key, entry);
    if (ofKind && ownFormat) count(sifted.formats, ownFormat, entry);
    if (!ofKind || !ofFormat) continue;
    sifted.shown.push(entry);
    sifted.total[countsAs(entry)]++;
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
        const tally = sifted.kinds.get(kind);
        return !tally && kind !== route.kind && kind !== "" ? null : (
          <button
            key={kind}
            class="chip"
            value={kind}
            aria-pressed={kind === route.kind}
            onClick={() => adjust({ kind: kind === route.kind ? "" : kind })}
          >
            {kind && <Icon name={kind as IconName} />}
            {title} <small>{tallyText(tally)}</small>
          </button>
        );
      })}
    </div>
  );
}

export function Menus({ sifted, route }: Props): JSX.Element {
  const ids = [...new Set([...sifted.formats.keys(), route.format])].filter(Boolean).sort();
  const formats = ids.map((id) => [id, `${id} (${tallyText(sifted.formats.get(id))})`] as const);
  return (
    <div class="menus" data-filtering={route.format !== "" || undefined}>
      <Select label="Format" value={route.format} choices={[["", "Any format"], ...formats]} onChange={(format) => adjust({ format })} />
      <Select
        label="Order"
        value={route.sort}
        onChange={(sort) => adjust({ sort })}
        choices={[
          ["", "Media first"],
          ["stored", "As stored"],
          ["name", "By name"],
          ["kind", "By kind"],
          ["size", "By size"],
        ]}
      />
    </div>
  );
}

/** The gallery's formats, the commonest first. A click filters by one. */
export function Census({ sifted, route }: Props): JSX.Element | null {
  const formats = [...sifted.formats].filter(([id]) => id !== "folder").sort(([, a], [, b]) => b.files - a.files);
  return formats.length < 2 ? null : (
    <section class="census">
      <h3>Formats inside</h3>
      {formats.map(([id, tally]) => {
        const title = formatOf(id)?.title ?? sentence(id);
        return (
          <button
            key={id}
            class="row"
            value={id}
            title={title}
            aria-current={id === route.format}
            onClick={() => adjust({ format: id === route.format ? "" : id })}
          >
            <span class="grow">{title}</span>
            <small>{tallyText(tally)}</small>
          </button>
        );
      })}
    </section>
  );
}
