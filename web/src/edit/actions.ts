// What the user can do to a file, and how the page answers: with the result, or with a refusal and its ways out.
import { signal } from "@preact/signals";
import { apiURL, getJSON, messageOf, readingOf, readLines, request } from "../lib/api";
import { isWithin, parentOf } from "../lib/paths";
import { go, placeOf, route, routeTo } from "../lib/route";
import type { Entry, NodeInfo, Step, StepFile } from "../lib/types";
import { counted, joined, nameOf } from "../lib/words";
import { hold, remember, steps } from "../lib/workplace";
import { checkRoom, readingsFor, revise, subjectOf } from "./steps";

export interface Notice {
  text: string;
  busy?: boolean;
  action?: [title: string, run: () => unknown];
}

export const notice = signal<Notice | undefined>(undefined);

/** Takes a notice away, unless another has taken its place. */
function withdraw(told: Notice): void {
  if (notice.value === told) notice.value = undefined;
}

export function tell(text: string, action?: Notice["action"]): void {
  const told = (notice.value = { text, action });
  setTimeout(() => withdraw(told), 8000);
}

export interface Refusal {
  title: string;
  /** In the library's words. */
  message: string;
  format?: string;
  set: string[];
  /** The title cannot name the file, so the message has to. */
  several?: boolean;
  retry?: (change: Pick<Step, "set" | "raw">) => unknown;
}

export const refusal = signal<Refusal | undefined>(undefined);

/** Shows that work is under way, with a way to cancel it. Returns nothing if it was cancelled or has failed. */
async function busyWith<T>(text: string, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const controller = new AbortController();
  const told = (notice.value = { text, busy: true, action: ["Cancel", () => controller.abort()] });
  try {
    const result = await work(controller.signal);
    const isMade = result === ""; // an edit that Cancel came too late for
    return controller.signal.aborted && !isMade ? undefined : result;
  } catch (error) {
    if (!controller.signal.aborted) refusal.value = { title: "This cannot be done", message: messageOf(error), set: [] };
    return undefined;
  } finally {
    withdraw(told);
  }
}

const nodeAt = (path: string): Promise<NodeInfo | undefined> => getJSON<NodeInfo>(apiURL("node", placeOf(path))).catch(() => undefined);

/** A text that is written in another character set is to be read in it too. */
async function readAsWritten({ path, set = [] }: Step): Promise<void> {
  const charset = set.find((setting) => setting.startsWith("charset="));
  const node = charset && (await nodeAt(path));
  if (!node || node.kind !== "text") return;
  const reading = readingOf(placeOf(path));
  const others = (reading?.set ?? []).filter((setting) => !/^([\w-]+\.)?charset=/.test(setting));
  remember(path, { ...reading, set: [...others, `${node.format}.${charset}`] });
}

/** Makes new steps. One that replaces a file takes the place of an earlier one, so each is encoded like the original. */
export async function attempt(made: Step[], done: () => unknown = () => undefined): Promise<void> {
  const [first] = made;
  if (!first) return;
  const name = made.length > 1 ? counted(made.length, "file") : nameOf(subjectOf(first));
  const replaced = new Set(made.filter(({ action }) => action === "replace").map(({ path }) => path));
  const stays = (old: Step): boolean => old.action !== "replace" || !replaced.has(old.path);
  const message = await busyWith(`Writing ${name}…`, (signal) => revise((list) => [...list.filter(stays), ...made], signal));
  if (message === "") {
    for (const step of made) await readAsWritten(step);
    done();
  } else if (message) {
    const retry: Refusal["retry"] = (change) =>
      attempt(
        made.map((step) => ({ ...step, ...change })),
        done,
      );
    const verb = { replace: "changed like this", add: "added", remove: "removed", translate: "translated" }[first.action];
    const format = (await nodeAt(first.path))?.format;
    refusal.value = { title: `${name} cannot be ${verb}`, message, format, set: first.set ?? [], several: made.length > 1, retry };
  }
}

async function send(files: File[]): Promise<Map<File, StepFile> | undefined> {
  return busyWith(`Reading ${files.length === 1 ? files[0]?.name : counted(files.length, "file")}…`, async (signal) => {
    checkRoom(files);
    const sent = new Map<File, StepFile>();
    for (const file of files) sent.set(file, { name: file.name, size: file.size, id: await hold(file, signal) });
    return sent;
  });
}

/** These name the files that go with them, as a sheet's JSON does its picture. */
const leading = /\.(json|tmj|gltf|glb|bos)$/i;

function replacing(path: string, files: StepFile[]): Step {
  return { action: "replace", path, read: readingsFor(path), files, main: files.find(({ name }) => leading.test(name))?.name };
}

const showResult = (path: string): void => go(routeTo(path, { view: "compare" }));

/** What a download puts after the name of its asset. */
const outputEnding = /(\.sheet)?\.(png|gif|wav|flac|txt|bos|json|glb|tmj|mp4|avi)$/;

export async function replace(path: string, files: File[]): Promise<void> {
  const parts = (await nodeAt(path))?.media.map((part) => nameOf(part.path).toLowerCase()) ?? [];
  const isNamedLikePart = ({ name }: File): boolean => parts.includes(name.toLowerCase().replace(outputEnding, ""));
  if (parts.length > 1 && files.every(isNamedLikePart)) return add(path, files, true);
  const sent = await send(files);
  if (sent) await attempt([replacing(path, [...sent.values()])], () => showResult(path));
}

/** Replaces a file by what was typed in the page, with the options that its last text needed. */
export async function retype(path: string, file: File, done: () => void): Promise<void> {
  const sent = await send([file]);
  const set = steps.value.findLast((step) => step.path === path && step.typed)?.set;
  if (!sent) return;
  await attempt([{ ...replacing(path, [...sent.values()]), typed: true, set }], () => {
    done();
    showResult(path);
  });
}

/** With only a part of the list, a file that is meant to replace another would be added beside it. */
async function entriesIn(folder: string, signal: AbortSignal): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const lines of readLines<Entry | { end: true }>(await request(apiURL("list", placeOf(folder)), { signal }))) {
    for (const line of lines) {
      if ("end" in line) return entries;
      entries.push(line);
    }
  }
  throw new Error("The folder's list broke off. Drop the files again.");
}

/** Adds files to a folder. With `byName`, one that is named like a file there, or like its download, replaces that. */
export async function add(folder: string, files: File[], byName = false): Promise<void> {
  const entries = byName ? await busyWith("Reading the folder…", (signal) => entriesIn(folder, signal)) : [];
  const sent = entries && (await send(files));
  if (!sent) return;
  const there = new Map(entries.filter((entry) => entry.kind !== "folder").map((entry) => [nameOf(entry.path).toLowerCase(), entry.path]));
  const targetOf = (name: string): string | undefined => there.get(name) ?? there.get(name.replace(outputEnding, ""));
  const replaced = new Map<string, StepFile[]>();
  const added: Step[] = [];
  for (const file of sent.values()) {
    const target = targetOf(file.name.toLowerCase());
    if (target) replaced.set(target, [...(replaced.get(target) ?? []), file]);
    else added.push({ action: "add", path: folder, read: readingsFor(folder), files: [file] });
  }
  const made = [...[...replaced].map(([path, group]) => replacing(path, group)), ...added];
  await attempt(made, () => {
    if (replaced.size === 1 && added.length === 0) return showResult(made[0]?.path ?? "");
    tell(
      joined(
        ". ",
        added.length > 0 && `Added ${counted(added.length, "file")}`,
        replaced.size > 0 && `Replaced ${counted(replaced.size, "file")}`,
      ),
    );
  });
}

/** Leaves a path before it goes away. */
function leave(path: string): void {
  if (isWithin(route.value.path, path)) go(routeTo(parentOf(path)));
}

export async function remove(paths: string[], done?: () => void): Promise<void> {
  paths.forEach(leave);
  await attempt(
    paths.map((path) => ({ action: "remove", path, read: readingsFor(path) })),
    () => {
      done?.();
      tell(`Removed ${paths.length === 1 ? nameOf(paths[0] ?? "") : counted(paths.length, "file")}`);
    },
  );
}

const same = (a: Step, b: Step): boolean => JSON.stringify(a) === JSON.stringify(b);

const doing = { replace: "the edit of", add: "adding", remove: "removing", translate: "the translation of" };

export async function undo(step: Step): Promise<void> {
  const at = steps.value.indexOf(step);
  if (step.action === "add") leave(subjectOf(step));
  const message = await revise((list) => list.filter((other) => !same(other, step)));
  const redo = async (): Promise<void> => {
    const refused = await revise((list) => list.toSpliced(at, 0, step));
    tell(refused ? "It can no longer be made" : "The edit is back");
  };
  tell(message || `Undid ${doing[step.action]} ${nameOf(subjectOf(step))}`, message ? undefined : ["Redo", redo]);
}

/** Asks for files from the user's disk. */
export function pickFiles(take: (files: File[]) => unknown): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true, className: "picker" });
  document.querySelector(".picker")?.remove();
  document.body.append(input);
  input.onchange = () => input.files?.length && take([...input.files]);
  input.click();
}
