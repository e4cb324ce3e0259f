// The room in which temporary files lie: memory at first, and then one file in the browser's private storage.

export const pageSize = 16 << 10;

const inMemoryBesideFile = (16 << 20) / pageSize;
/** A private window, or a page that did not come over HTTPS, may have no private storage. */
const inMemoryAlone = (1 << 30) / pageSize;

/** The part of FileSystemSyncAccessHandle that is used here. */
interface SwapFile {
  read(data: Uint8Array, options: { at: number }): number;
  write(data: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
}

/** An error that Go turns into the system's error of that name. */
export function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}

/** A page is its bytes in memory, or its number in the file. */
export type Page = Uint8Array | number;

export class Pages {
  private inMemory = 0;
  private inFile = 0;
  private unused: number[] = [];

  constructor(private readonly file?: SwapFile) {}

  /** Returns a page of zeros, unless it is to be written over. */
  take(zeroed: boolean): Page {
    if (this.inMemory < (this.file ? inMemoryBesideFile : inMemoryAlone)) {
      this.inMemory++;
      return new Uint8Array(pageSize);
    }
    if (!this.file) throw systemError("ENOSPC");
    const page = this.unused.pop() ?? this.inFile++;
    try {
      if (zeroed) this.write(page, 0, new Uint8Array(pageSize));
    } catch (error) {
      this.release(page);
      throw error;
    }
    return page;
  }

  release(page: Page): void {
    if (typeof page !== "number") {
      this.inMemory--;
    } else if (this.unused.push(page) === this.inFile) {
      [this.unused, this.inFile] = [[], 0];
      this.file?.truncate(0);
    }
  }

  read(page: Page, at: number, into: Uint8Array): void {
    if (typeof page !== "number") into.set(page.subarray(at, at + into.length));
    else if (this.file?.read(into, { at: page * pageSize + at }) !== into.length) throw systemError("EIO");
  }

  write(page: Page, at: number, data: Uint8Array): void {
    if (typeof page !== "number") page.set(data, at);
    else if (this.file?.write(data, { at: page * pageSize + at }) !== data.length) throw systemError("ENOSPC");
  }
}

async function openSwapFile(): Promise<SwapFile> {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle("trowel-temporary", { create: true });
  // The browser refuses to remove a file that another tab has open, so this clears only what closed tabs left.
  for await (const name of (folder as unknown as { keys(): AsyncIterable<string> }).keys())
    await folder.removeEntry(name).catch(() => undefined);
  const file = await folder.getFileHandle(crypto.randomUUID(), { create: true });
  return (file as unknown as { createSyncAccessHandle(): Promise<SwapFile> }).createSyncAccessHandle();
}

export async function openPages(): Promise<Pages> {
  return new Pages(await openSwapFile().catch(() => undefined));
}
