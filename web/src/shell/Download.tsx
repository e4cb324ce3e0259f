import type { JSX } from "preact";
import { about, apiURL, formatOf, saveFrom, type Place } from "../lib/api";
import { listingOf } from "../lib/listing";
import { parentOf } from "../lib/paths";
import { placeOf } from "../lib/route";
import type { Entry, Target } from "../lib/types";
import { counted, nameOf } from "../lib/words";
import { startDownload } from "./jobs";
import { Menu, MenuItem } from "./Menu";

/** Returns all that lies below a container, if a gallery has listed it. */
function contentsOf(place: Place): Entry[] | undefined {
  const listing = listingOf(place, { deep: "" });
  return listing.done && !listing.truncated && !listing.error ? listing.entries : undefined;
}

function targetsFor(entries: Entry[], complete: boolean): Target[] {
  const holders = entries.some((entry) => entry.container && !entry.code && !formatOf(entry.format)?.decodes);
  const kinds = new Set(entries.filter((entry) => formatOf(entry.format)?.decodes).map((entry) => entry.kind));
  // A target of no kind takes a whole folder of models.
  const fits = (target: Target): boolean => target.kinds?.some((kind) => kinds.has(kind)) ?? (holders && kinds.has("model"));
  const general = about.targets.filter((target) => (holders && !complete) || fits(target));
  const own = entries.flatMap((entry) => (entry.part ? [] : (formatOf(entry.format)?.targets ?? [])));
  return [...new Map([...general, ...own].map((target) => [target.id, target])).values()];
}

/** Leaves out what a selected container or file holds anyway. */
export function outermost(entries: Entry[]): string[] {
  const paths = new Set(entries.map((entry) => entry.path));
  const covered = (path: string): boolean => path !== "" && (paths.has(parentOf(path)) || covered(parentOf(path)));
  return [...paths].filter((path) => !covered(path));
}

interface Props {
  title: string;
  count?: string;
  /** It lies at or above all the entries. */
  place: Place;
  entries: Entry[];
  /** The parts of a lone file, which may be of other kinds than the file is. */
  inside?: Entry[];
}

function Items({ place, entries, inside = [] }: Omit<Props, "title">): JSX.Element {
  const lone = entries.length === 1 ? entries[0] : undefined;
  const start = (how: { to?: string[]; raw?: boolean; editable?: boolean }) => (): Promise<void> => {
    const paths = outermost(entries);
    const name = paths.length === 1 ? nameOf(paths[0] ?? "") : counted(paths.length, "item");
    return startDownload(name, apiURL("download", place), { paths, ...how });
  };
  const contents = lone?.container && lone.path === place.path ? contentsOf(place) : undefined;
  const all = [...entries, ...inside, ...(contents ?? [])];
  const targets = targetsFor(all, contents !== undefined);
  const many = !lone || lone.container;
  const editable = all.some((entry) => formatOf(entry.format)?.edits) || (many && !contents && targets.length > 0);
  const saveWhole = (entry: Entry): void => saveFrom(apiURL("raw", placeOf(entry.part ? parentOf(entry.path) : entry.path, place)));
  return (
    <>
      {many && targets.length > 0 && (
        <MenuItem id="usual" name="Converted" help="Each asset in its usual format, as a zip" onClick={start({})} />
      )}
      {editable && (
        <MenuItem id="editable" name="For editing" help="In the form that can be dropped back in" onClick={start({ editable: true })} />
      )}
      {many && <MenuItem id="raw" name="Files" help="The files as they are, as a zip" onClick={start({ raw: true })} />}
      {lone && lone.kind !== "folder" && (
        <MenuItem
          id="original"
          name="As it is"
          help={lone.part ? "The whole file, not converted" : "The file, not converted"}
          onClick={() => saveWhole(lone)}
        />
      )}
      {targets.length > 0 && <hr />}
      {targets.map(({ id, title, missing }) => (
        <MenuItem
          id={id}
          name={id.toUpperCase()}
          help={title.replace(`${id.toUpperCase()}, `, "")}
          missing={missing}
          onClick={start({ to: [id] })}
        />
      ))}
    </>
  );
}

export function DownloadMenu({ title, count, ...what }: Props): JSX.Element {
  return (
    <Menu title={title} count={count} icon="download" primary>
      {() => <Items {...what} />}
    </Menu>
  );
}
