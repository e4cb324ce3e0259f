// Runs the Go program, and gives it the two things that it cannot do itself: reading a dropped file, and temporary files.
import type { FromEngine } from "./messages";
import { openPages } from "./pages";
import { nodeFS, TemporaryFiles } from "./temporary";

// These exist only in a worker, whose types cannot be loaded beside those of a page.
declare function importScripts(url: string): void;
declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };
/** From Go's wasm_exec.js. */
declare const Go: new () => { importObject: WebAssembly.Imports; run(instance: WebAssembly.Instance): Promise<void> };

function readSlice(blob: Blob, at: number, length: number): Uint8Array | null {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(at, at + length)));
  } catch {
    return null;
  }
}

async function compile(): Promise<WebAssembly.Module> {
  const packed = await fetch("engine.bin");
  if (!packed.ok) throw new Error(`engine.bin could not be loaded (status ${packed.status})`);
  const code = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(code, { headers: { "Content-Type": "application/wasm" } }));
}

async function run(): Promise<never> {
  const [module, pages] = await Promise.all([compile(), openPages()]);
  Object.assign(globalThis, { readSlice, fs: nodeFS(new TemporaryFiles(pages)) });
  importScripts("wasm_exec.js");
  const go = new Go();
  await go.run(await WebAssembly.instantiate(module, go.importObject));
  throw new Error("it may have run out of memory");
}

run().catch((error: unknown) => {
  postMessage({
    type: "failed",
    error: `Trowel has stopped: ${error instanceof Error ? error.message : String(error)}.`,
  } satisfies FromEngine);
});
