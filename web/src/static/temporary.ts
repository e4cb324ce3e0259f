// The folder /tmp for the Go side, so that it converts and saves with the same code as on a disk.
import { pageSize, systemError, type Page, type Pages } from "./pages";

const constants = { O_WRONLY: 1, O_RDWR: 2, O_CREAT: 0o100, O_EXCL: 0o200, O_TRUNC: 0o1000, O_APPEND: 0o2000, O_DIRECTORY: 0o200000 };

let lastNumber = 0;

/** A file, or a folder if it has children. */
class Entry {
  readonly number = ++lastNumber;
  pages: Page[] = [];
  size = 0;
  modified = Date.now();
  /** Its name, if it still has one, and its open descriptors. */
  holders = 1;

  constructor(readonly children?: Map<string, Entry>) {}
}

/** Calls visit for each part of a range that lies in one page. */
function eachPiece(start: number, data: Uint8Array, visit: (index: number, at: number, piece: Uint8Array) => void): void {
  for (let done = 0; done < data.length;) {
    const at = (start + done) % pageSize;
    const piece = data.subarray(done, done + pageSize - at);
    visit(Math.floor((start + done) / pageSize), at, piece);
    done += piece.length;
  }
}

/** Its public methods are those of Node's fs, without their callbacks. */
export class TemporaryFiles {
  private readonly root = new Entry(new Map([["tmp", new Entry(new Map())]]));
  private readonly opened = new Map<number, { entry: Entry; position: number }>();
  private lastDescriptor = 2;

  constructor(private readonly pages: Pages) {}

  open(path: string, flags: number): number {
    const [folder, name] = this.placeOf(path);
    if (flags & constants.O_EXCL && folder.has(name)) throw systemError("EEXIST");
    if (flags & constants.O_APPEND) throw systemError("ENOSYS");
    if (flags & constants.O_CREAT && !folder.has(name)) folder.set(name, new Entry());
    const entry = this.find(path);
    if (flags & constants.O_DIRECTORY && !entry.children) throw systemError("ENOTDIR");
    if (flags & (constants.O_WRONLY | constants.O_RDWR) && entry.children) throw systemError("EISDIR");
    if (flags & constants.O_TRUNC) this.empty(entry);
    entry.holders++;
    this.opened.set(++this.lastDescriptor, { entry, position: 0 });
    return this.lastDescriptor;
  }

  close(descriptor: number): void {
    this.letGo(this.openedAs(descriptor).entry);
    this.opened.delete(descriptor);
  }

  read(descriptor: number, buffer: Uint8Array, offset: number, length: number, position: number | null): number {
    const file = this.openedAs(descriptor);
    const start = position ?? file.position;
    const into = buffer.subarray(offset, offset + Math.max(Math.min(length, file.entry.size - start), 0));
    eachPiece(start, into, (index, at, piece) => {
      const page = file.entry.pages[index];
      if (page === undefined) piece.fill(0);
      else this.pages.read(page, at, piece);
    });
    if (position === null) file.position += into.length;
    return into.length;
  }

  write(descriptor: number, buffer: Uint8Array, offset: number, length: number, position: number | null): number {
    const data = buffer.subarray(offset, offset + length);
    if (descriptor <= 2) return print(descriptor, data);
    const file = this.openedAs(descriptor);
    const start = position ?? file.position;
    eachPiece(start, data, (index, at, piece) => {
      this.pages.write((file.entry.pages[index] ??= this.pages.take(piece.length < pageSize)), at, piece);
    });
    file.entry.size = Math.max(file.entry.size, start + length);
    if (position === null) file.position += length;
    return length;
  }

  stat(path: string): object {
    return factsOf(this.find(path));
  }

  lstat(path: string): object {
    return this.stat(path);
  }

  fstat(descriptor: number): object {
    return factsOf(this.openedAs(descriptor).entry);
  }

  utimes(path: string, _accessed: number, modified: number): void {
    this.find(path).modified = modified * 1000;
  }

  readdir(path: string): string[] {
    return [...childrenOf(this.find(path)).keys()];
  }

  mkdir(path: string): void {
    const [folder, name] = this.placeOf(path);
    if (folder.has(name)) throw systemError("EEXIST");
    folder.set(name, new Entry(new Map()));
  }

  rmdir(path: string): void {
    if (childrenOf(this.find(path)).size > 0) throw systemError("ENOTEMPTY");
    this.letGo(this.detach(path));
  }

  unlink(path: string): void {
    if (this.find(path).children) throw systemError("EISDIR");
    this.letGo(this.detach(path));
  }

  rename(from: string, to: string): void {
    const [folder, name] = this.placeOf(to);
    if (folder.get(name)?.children) throw systemError("EEXIST");
    const moved = this.detach(from);
    if (folder.has(name)) this.unlink(to);
    folder.set(name, moved);
  }

  private find(path: string): Entry {
    let entry = this.root;
    for (const name of namesIn(path)) {
      const child = childrenOf(entry).get(name);
      if (!child) throw systemError("ENOENT");
      entry = child;
    }
    return entry;
  }

  private placeOf(path: string): [folder: Map<string, Entry>, name: string] {
    const names = namesIn(path);
    const name = names.pop() ?? "tmp";
    return [childrenOf(this.find(names.join("/"))), name];
  }

  private detach(path: string): Entry {
    const entry = this.find(path);
    const [folder, name] = this.placeOf(path);
    folder.delete(name);
    return entry;
  }

  private openedAs(descriptor: number): { entry: Entry; position: number } {
    const file = this.opened.get(descriptor);
    if (!file) throw systemError("EBADF");
    return file;
  }

  private letGo(entry: Entry): void {
    if (--entry.holders === 0) this.empty(entry);
  }

  private empty(entry: Entry): void {
    entry.pages.forEach((page) => this.pages.release(page));
    [entry.pages, entry.size] = [[], 0];
  }
}

function namesIn(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}

function childrenOf(entry: Entry): Map<string, Entry> {
  if (!entry.children) throw systemError("ENOTDIR");
  return entry.children;
}

function factsOf({ number, size, modified, children }: Entry): object {
  const unused = { dev: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: pageSize, blocks: 0, atimeMs: 0, ctimeMs: 0 };
  return {
    ...unused,
    ino: number,
    mode: children ? 0o40700 : 0o100600,
    size,
    mtimeMs: modified,
    isDirectory: () => children !== undefined,
  };
}

/** The Go side prints only when it has gone wrong. */
function print(_descriptor: number, data: Uint8Array): number {
  console.error(new TextDecoder().decode(data));
  return data.length;
}

type Method = (...args: unknown[]) => unknown;

/** Returns the `fs` that Go's runtime calls, each of whose functions takes a callback last. */
export function nodeFS(files: TemporaryFiles): object {
  const withCallback =
    (method: Method | undefined) =>
    (...args: unknown[]): void => {
      const callback = args.pop() as Method;
      try {
        if (!method) throw systemError("ENOSYS");
        const result = method.apply(files, args);
        queueMicrotask(() => callback(null, result));
      } catch (error) {
        const failure = error instanceof DOMException ? systemError(error.name === "QuotaExceededError" ? "ENOSPC" : "EIO") : error;
        queueMicrotask(() => callback(failure));
      }
    };
  const direct: Record<string, unknown> = { constants, writeSync: print };
  return new Proxy(direct, { get: (_, name: string) => (direct[name] ??= withCallback(Reflect.get(files, name) as Method | undefined)) });
}
