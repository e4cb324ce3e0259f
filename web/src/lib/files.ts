// The files of pending edits, kept in the browser's database so that they outlast the page and the Go side.
import { about } from "./api";

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("the browser's database failed"));
  });
}

let database: Promise<IDBDatabase> | undefined;

async function store(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const opening = indexedDB.open("trowel", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    database = settled(opening);
  }
  return (await database).transaction("files", mode).objectStore("files");
}

const keyOf = (id: string): string[] => [about.id, id];

export async function keepFile(id: string, data: Blob): Promise<void> {
  const files = await store("readwrite");
  if (await settled(files.getKey(keyOf(id)))) return;
  files.put(data, keyOf(id));
  await new Promise((resolve, reject) => {
    files.transaction.oncomplete = resolve;
    files.transaction.onabort = () => reject(files.transaction.error ?? new Error("the browser's database failed"));
  });
}

export async function keptFile(id: string): Promise<Blob | undefined> {
  return settled((await store("readonly")).get(keyOf(id)) as IDBRequest<Blob | undefined>);
}

/** Deletes this game's files, but for those still in use. */
export async function sweepFiles(used: (id: string) => boolean): Promise<void> {
  const files = await store("readwrite");
  const keys = (await settled(files.getAllKeys(IDBKeyRange.bound([about.id], [about.id, []])))) as string[][];
  for (const key of keys) if (!used(key[1] ?? "")) files.delete(key);
}
