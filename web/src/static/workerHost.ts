import { clickLink, type Host } from "../lib/host";
import { Engine } from "./engine";
import type { Chosen } from "./messages";

/** The browser has long since begun to save a file when its address is given up. */
const savingTime = 60_000;

/** Reads the name that Go's mime package writes: quoted, bare, or percent-encoded. */
function attachedName(response: Response): string {
  const [, encoded, quoted, bare] =
    /filename(?:\*=utf-8''(.*)|="(.*)"|=(.*))/.exec(response.headers.get("Content-Disposition") ?? "") ?? [];
  return encoded ? decodeURIComponent(encoded) : (quoted ?? bare ?? "");
}

/** Gives the viewer an engine that has opened some files, and a new one whenever that stops. */
export function workerHost(engine: Engine, files: Chosen[], close: () => void): Host {
  const ask: Host["fetch"] = (url, init) => {
    if (engine.stopped) {
      engine = new Engine();
      engine.open(files).catch(() => undefined); // the request fails with it
    }
    return engine.fetch(url, init);
  };
  const load = async (url: string, signal?: AbortSignal): Promise<[address: string, name: string]> => {
    const response = await ask(url, { signal });
    if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
    return [URL.createObjectURL(await response.blob()), attachedName(response)];
  };
  return {
    fetch: ask,
    close,
    save(url, name) {
      if (url.startsWith("blob:")) return clickLink(url, name);
      const save = ([address, attached]: [string, string]): void => {
        clickLink(address, name || attached);
        setTimeout(() => URL.revokeObjectURL(address), savingTime);
      };
      load(url).then(save, (error: Error) => alert(`The file could not be saved. ${error.message}`));
    },
    async source(url, signal) {
      const [address] = await load(url, signal);
      signal.addEventListener("abort", () => URL.revokeObjectURL(address));
      return address;
    },
  };
}
