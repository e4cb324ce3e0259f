import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { about, apiURL, formatOf, messageOf, readLines, request, type Place } from "../lib/api";
import { listingOf } from "../lib/listing";
import { parentOf } from "../lib/route";
import type { Entry, Target } from "../lib/types";
import { counted, nameOf } from "../lib/words";
import { IconButton } from "./controls";
import { Icon } from "./Icon";

interface Job {
  controller: AbortController;
  name: string;
  status: string;
  done: number;
  ended?: boolean;
  problems: string[];
}

interface Line {
  stage?: "convert" | "send";
  done?: number;
  path?: string;
  url?: string;
  name?: string;
  end?: boolean;
  files?: number;
  problems?: string[];
  error?: string;
}

const jobs = signal<Job[]>([]);

function save(url: string): void {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

function dismiss({ controller }: Job): void {
  controller.abort();
  jobs.value = jobs.value.filter((job) => job.controller !== controller);
}

async function download(place: Place, paths: string[], how: { to?: string[]; raw?: boolean }): Promise<void> {
  const controller = new AbortController();
  const name = paths.length === 1 ? nameOf(paths[0] ?? "") : counted(paths.length, "item");
  const started: Job = { controller, name, status: "Starting", done: 0, problems: [] };
  jobs.value = [...jobs.value, started];
  const update = (change: Partial<Job>): void => {
    jobs.value = jobs.value.map((job) => (job.controller === controller ? { ...job, ...change } : job));
  };
  try {
    const init = { method: "POST", body: JSON.stringify({ paths, ...how }), signal: controller.signal };
    for await (const lines of readLines<Line>(await request(apiURL("download", place, { at: place.at }), init))) {
      for (const line of lines) {
        if (line.stage) update({ done: line.done, status: line.stage === "send" ? "Saving" : `Converting ${nameOf(line.path ?? "")}` });
        if (line.url) {
          update({ name: line.name, done: 0, status: "Saving" });
          save(line.url);
        }
        if (!line.end) continue;
        const problems = [line.error ?? "", ...(line.problems ?? [])].filter(Boolean);
        update({ ended: true, done: 1, problems, status: line.error ? "Failed" : `Saved ${counted(line.files ?? 0, "file")}` });
        if (problems.length === 0) setTimeout(() => dismiss(started), 4000);
      }
    }
  } catch (error) {
    update({ ended: true, status: "Failed", problems: [messageOf(error)] });
  }
}

export function Downloads(): JSX.Element {
  return (
    <div class="downloads" aria-live="polite">
      {jobs.value.map((job) => (
        <div class="download">
          <strong>{job.name}</strong>
          <IconButton icon="close" label={job.ended ? "Close" : "Cancel"} onClick={() => dismiss(job)} />
          <span class="status">{job.status}</span>
          <progress value={job.done} />
          {job.problems.length > 0 && <ul class="problems">{job.problems.slice(0, 200).map((problem) => <li>{problem}</li>)}</ul>}
        </div>
      ))}
    </div>
  );
}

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
function outermost(entries: Entry[]): string[] {
  const paths = new Set(entries.map((entry) => entry.path));
  const covered = (path: string): boolean => path !== "" && (paths.has(parentOf(path)) || covered(parentOf(path)));
  return [...paths].filter((path) => !covered(path));
}

/** `inside` holds the parts of a lone file, which may be of other kinds than the file is. */
export function DownloadMenu({ title, place, entries, inside = [] }: { title: string; place: Place; entries: Entry[]; inside?: Entry[] }): JSX.Element {
  const [open, setOpen] = useState(false);
  const item = (id: string, name: string, help: string, action: () => unknown, missing?: string): JSX.Element => (
    <button role="menuitem" value={id} disabled={Boolean(missing)} title={missing ?? help} onClick={action}>
      <b>{name}</b>
      <span>{missing ?? help}</span>
    </button>
  );
  const items = (): JSX.Element => {
    const lone = entries.length === 1 ? entries[0] : undefined;
    const start = (how: { to?: string[]; raw?: boolean }) => (): Promise<void> => download(place, outermost(entries), how);
    const contents = lone?.container && lone.path === place.path ? contentsOf(place) : undefined;
    const targets = targetsFor([...entries, ...inside, ...(contents ?? [])], contents !== undefined);
    const many = !lone || lone.container;
    return (
      <div class="menu" role="menu" onClick={() => setOpen(false)}>
        {many && targets.length > 0 && item("usual", "Converted", "Each asset in its usual format, as a zip", start({}))}
        {many && item("raw", "Files", "The files as they are, as a zip", start({ raw: true }))}
        {lone && lone.kind !== "folder" &&
          item("original", "Original", lone.part ? "The whole file as it is" : "The file as it is", () =>
            save(apiURL("raw", { ...place, path: lone.part ? parentOf(lone.path) : lone.path, ...(lone.part && place.at === lone.path && { as: "", set: [] }) })))}
        {targets.length > 0 && <hr />}
        {targets.map((target) => item(target.id, target.id.toUpperCase(), target.title.replace(`${target.id.toUpperCase()}, `, ""), start({ to: [target.id] }), target.missing))}
      </div>
    );
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!open || event.key !== "Escape") return;
    event.preventDefault();
    setOpen(false);
  };
  return (
    <div class="menu-anchor" onKeyDown={onKeyDown}>
      <button class="button primary" aria-label={title} aria-haspopup="menu" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="download" />
        <span>{title}</span>
      </button>
      {open && <div class="backdrop" onClick={() => setOpen(false)} />}
      {open && items()}
    </div>
  );
}
