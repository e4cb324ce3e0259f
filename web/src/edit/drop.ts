// Files dragged onto the page. An element that takes them says how with data-drop, and for which path with data-path.
import { signal } from "@preact/signals";
import type { Entry } from "../lib/types";
import { nameOf } from "../lib/words";
import { add, replace, tell } from "./actions";

/** Says what a drop would do, while files are over the page. */
export const dropHint = signal("");

export function dropsOn(path: string, into: boolean): Record<string, string> {
  return { "data-drop": into ? "into" : "replace", "data-path": path };
}

export function takesFiles(entry: Entry): boolean {
  return entry.kind === "folder" || (entry.kind === "archive" && Boolean(entry.container));
}

let marked: HTMLElement | undefined;

function mark(target?: HTMLElement): void {
  if (target === marked) return;
  marked?.removeAttribute("data-dropping");
  (marked = target)?.setAttribute("data-dropping", "");
  const name = nameOf(target?.dataset.path ?? "");
  dropHint.value = !target ? "" : target.dataset.drop === "into" ? `Put into ${name}` : `Replace ${name}`;
}

function targetOf(event: DragEvent): HTMLElement | undefined {
  return (event.target as Element).closest<HTMLElement>("[data-drop]") ?? undefined;
}

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;

// A drop that the page does not take would have the browser leave it for the file.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer || !hasFiles(event)) return;
  event.preventDefault();
  mark(targetOf(event));
  event.dataTransfer.dropEffect = marked ? "copy" : "none";
});
addEventListener("dragleave", (event) => event.relatedTarget ?? mark());
addEventListener("drop", (event) => {
  if (!event.dataTransfer || !hasFiles(event)) return;
  event.preventDefault();
  mark();
  const { drop, path = "" } = targetOf(event)?.dataset ?? {};
  const files = [...event.dataTransfer.files];
  if (!drop || files.length === 0) return;
  if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory))
    return tell("Drop the files that the folder holds, and not the folder");
  const isSameArchive = files.length === 1 && path.includes(".") && files[0]?.name.toLowerCase() === nameOf(path).toLowerCase();
  void (drop === "into" && !isSameArchive ? add(path, files, true) : replace(path, files));
});
