// Turns a drop, or a choice in a dialog, into a list of files. Nothing is read yet.
import type { Chosen } from "./messages";

export function picked(files: FileList): Chosen[] {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** It must be called during the event, after which the browser empties the transfer. */
export async function dropped(transfer: DataTransfer): Promise<Chosen[]> {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const lists = items.map(async (item): Promise<Chosen[]> => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return allIn(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(lists)).flat();
}

async function allIn(entry: FileSystemEntry): Promise<Chosen[]> {
  const path = entry.fullPath.slice(1);
  const unreadable = (error: DOMException): never => {
    throw new Error(`${path} cannot be read: ${error.message}`);
  };
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)).catch(unreadable);
    return [{ path, file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const lists: Chosen[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject)).catch(unreadable);
    if (batch.length === 0) return lists.length > 0 ? lists.flat() : [{ path }];
    lists.push(...(await Promise.all(batch.map(allIn))));
  }
}
