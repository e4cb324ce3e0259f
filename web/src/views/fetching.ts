import { damageOf, reconnected, request } from "../lib/api";

/** An answer that breaks off this often is itself at fault. */
const tries = 3;

/** Loads an answer to its end, and asks again if it breaks off on the way. */
export async function loadWhole(url: string, init: RequestInit): Promise<{ data: ArrayBuffer; damage: string }> {
  for (let broken = 1; ; broken++) {
    const response = await request(url, init);
    const data = await response.arrayBuffer().catch(() => undefined);
    init.signal?.throwIfAborted();
    if (data) return { data, damage: damageOf(response) };
    if (broken === tries) throw new Error("Trowel's answer breaks off.");
    await reconnected();
  }
}

/** How long a view waits before it asks again for a piece that was refused, in milliseconds. */
export const retryPause = 2000;
