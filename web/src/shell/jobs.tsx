// Downloads that are under way, and what became of them.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { messageOf, readLines, request, saveFrom } from "../lib/api";
import { plain } from "../lib/messages";
import { counted, grouped, joined, nameOf } from "../lib/words";
import { IconButton } from "./controls";

interface Job {
  controller: AbortController;
  name: string;
  status: string;
  done?: number;
  ended?: boolean;
  problems: string[];
  notes: string[];
}

export interface Line {
  stage?: "convert" | "send";
  done?: number;
  path?: string;
  url?: string;
  name?: string;
  end?: boolean;
  files?: number;
  problems?: string[];
  notes?: string[];
  error?: string;
}

/** Runs a request that prepares a download, and has the browser save it. Returns the last line, in the library's words. */
export async function fetchDownload(url: string, init: RequestInit, onLine: (line: Line) => void): Promise<Line> {
  for await (const lines of readLines<Line>(await request(url, { ...init, method: "POST" }), false)) {
    for (const line of lines) {
      if (line.end) return line;
      if (line.url) saveFrom(line.url);
      onLine(line);
    }
  }
  throw new Error("The download broke off.");
}

const jobs = signal<Job[]>([]);

function dismiss({ controller }: Job): void {
  controller.abort();
  jobs.value = jobs.value.filter((job) => job.controller !== controller);
}

export async function startDownload(name: string, url: string, order: object): Promise<void> {
  const controller = new AbortController();
  const started: Job = { controller, name, status: "Starting", done: 0, problems: [], notes: [] };
  jobs.value = [...jobs.value, started];
  const update = (change: Partial<Job>): void => {
    jobs.value = jobs.value.map((job) => (job.controller === controller ? { ...job, ...change } : job));
  };
  try {
    const last = await fetchDownload(url, { body: JSON.stringify(order), signal: controller.signal }, (line) => {
      if (line.url) update({ name: line.name, done: 0, status: "Saving" });
      else update({ done: line.done, status: line.stage === "send" ? "Saving" : `Converting ${nameOf(line.path ?? "")}` });
    });
    const [failed, notes] = [last.problems ?? [], (last.notes ?? []).map(plain)];
    const problems = [last.error ?? "", ...failed].filter(Boolean).map(plain);
    const counts = joined(
      " · ",
      `Saved ${counted(last.files ?? 0, "file")}`,
      failed.length > 0 && `${grouped(failed.length)} failed`,
      notes.length > 0 && `${grouped(notes.length)} left out`,
    );
    update({ ended: true, done: 1, problems, notes, status: last.error ? "Failed" : counts });
    if (problems.length + notes.length === 0) setTimeout(() => dismiss(started), 4000);
  } catch (error) {
    update({ ended: true, status: "Failed", problems: [messageOf(error)] });
  }
}

const mostShown = 200;

export function Downloads(): JSX.Element {
  return (
    <>
      {jobs.value.map((job) => (
        <div class="download">
          <strong>{job.name}</strong>
          <IconButton icon="close" label={job.ended ? "Close" : "Cancel"} onClick={() => dismiss(job)} />
          <span class="status">{job.status}</span>
          <progress value={job.done} aria-label="Progress" />
          {job.problems.length + job.notes.length > 0 && (
            <ul class="problems" tabIndex={0}>
              {job.problems.slice(0, mostShown).map((problem) => (
                <li>{problem}</li>
              ))}
              {job.notes.slice(0, mostShown).map((note) => (
                <li class="note">{note}</li>
              ))}
            </ul>
          )}
        </div>
      ))}
    </>
  );
}
