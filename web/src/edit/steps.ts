// The list of pending edits: trying a new one, undoing one, and what they do to each path.
import { computed, effect, signal } from "@preact/signals";
import { about, apiURL, getJSON, messageOf, wholeGame } from "../lib/api";
import { keepFile } from "../lib/files";
import { isWithin, parentOf, pathBelow } from "../lib/paths";
import type { Outcome, Reading, Step, StepFile } from "../lib/types";
import { byteSize } from "../lib/words";
import { edits, held, hold, keepingProblem, readings, setSteps, steps } from "../lib/workplace";

async function outcomesOf(id: string, signal?: AbortSignal): Promise<Outcome[]> {
  if (!id) return [];
  const answer = await getJSON<{ outcomes: Outcome[] }>(apiURL("edits", wholeGame(id)), signal);
  return answer.outcomes;
}

const known = signal<{ id: string; outcomes: Outcome[] }>({ id: "", outcomes: [] });

/** What became of each step. It is empty while that is being worked out. */
export const outcomes = computed(() => (known.value.id === edits.value ? known.value.outcomes : []));

effect(() => {
  const id = edits.value;
  if (known.peek().id === id) return;
  const controller = new AbortController();
  const tell = (list: Outcome[]): void => {
    if (!controller.signal.aborted) known.value = { id, outcomes: list };
  };
  outcomesOf(id, controller.signal).then(tell, (error: unknown) =>
    tell(steps.peek().map(() => ({ changes: [], error: messageOf(error) }))),
  );
  return () => controller.abort();
});

/** Returns the readings under which an edit of a path is made. */
export function readingsFor(path: string): Reading[] {
  return readings.value.filter(({ at }) => isWithin(path, at));
}

const filesOf = (list: Step[]): StepFile[] => list.flatMap((step) => step.files ?? []);

/** Refuses files before they are sent, if they and those of the other edits are more than the Go side holds. */
export function checkRoom(files: { size: number }[]): void {
  const size = [...filesOf(steps.value), ...files].reduce((sum, file) => sum + file.size, 0);
  if (size > about.upload_limit * 0.95) {
    const cause = `The files of all edits would take ${byteSize(size)}, and the limit is about ${byteSize(about.upload_limit)}.`;
    throw new Error(`${cause} Save the game, and go on from the result.`);
  }
}

async function keepFiles(list: Step[]): Promise<void> {
  for (const { id } of filesOf(list)) {
    const data = held(id);
    if (data) await keepFile(id, data);
  }
}

let queue: Promise<unknown> = Promise.resolve();

/**
 * Changes the list, one change at a time. If a step that `change` has put in is refused, the list stays
 * as it was, and the refusal is returned in the library's words. Otherwise the result is "".
 */
export function revise(change: (list: Step[]) => Step[], signal?: AbortSignal): Promise<string> {
  const attempt = async (): Promise<string> => {
    const before = steps.peek();
    const list = change(before);
    const old = new Set(before);
    const isNew = (step?: Step): boolean => step !== undefined && !old.has(step);
    const id = list.length > 0 ? await hold(new Blob([JSON.stringify(list)]), signal) : "";
    // An undo must work even where the other steps cannot be tried.
    if (list.some(isNew)) {
      const results = await outcomesOf(id, signal);
      const refusal = results.find((outcome, i) => outcome.error && isNew(list[i]));
      if (refusal) return refusal.error;
      known.value = { id, outcomes: results };
    }
    const kept = await keepFiles(list.filter(isNew)).then(
      () => true,
      () => false,
    );
    if (steps.peek() !== before) return attempt(); // another tab came between
    setSteps(list, id);
    if (!kept) keepingProblem.value = "The browser has no room to keep the file, so a reload may lose this edit. Save your edits now.";
    return "";
  };
  const result = queue.then(attempt).catch(messageOf);
  queue = result;
  return result;
}

/** Returns the path that a step gives new content, or takes away. */
export function subjectOf(step: Step): string {
  return step.action === "add" ? pathBelow(step.path, step.files?.[0]?.name ?? "") : step.path;
}

/** Tells whether a later step replaces or removes all that this one changes. */
export function isOverridden(step: Step, list: Step[]): boolean {
  const overrides = (later: Step): boolean => ["replace", "remove"].includes(later.action) && isWithin(subjectOf(step), later.path);
  const isBase = (later: Step): boolean => later.action === "replace" && step.action !== "translate" && later.path === subjectOf(step);
  return list.slice(list.indexOf(step) + 1).some((later) => overrides(later) && !isBase(later));
}

export function stepAt(path: string, action: Step["action"], list = steps.value): Step | undefined {
  return list.findLast((step) => step.path === path && step.action === action && !isOverridden(step, list));
}

export function countOf(list: Step[]): number {
  return list.reduce((sum, step) => sum + (step.strings?.length ?? 1), 0);
}

export type Mark = "edited" | "added" | "holds edits";

export const marks = computed(() => {
  const all = new Map<string, Mark>();
  const sideEffects = outcomes.value.flatMap((outcome) => outcome.changes.map((change) => change.path));
  for (const path of [...steps.value.map(subjectOf), ...sideEffects]) {
    for (let at = path; !all.has(at); at = parentOf(at)) all.set(at, "holds edits");
  }
  for (const step of steps.value) {
    if (all.get(subjectOf(step)) !== "added") all.set(subjectOf(step), step.action === "add" ? "added" : "edited");
  }
  return all;
});
