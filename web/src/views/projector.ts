import { apiURL, messageOf, type Place } from "../lib/api";
import { plain } from "../lib/messages";
import { indexAt } from "../lib/numbers";
import type { Movie } from "../lib/types";
import { loadWhole, retryPause } from "./fetching";

interface Screen {
  paint: (image: ImageData, frame: number) => void;
  onDamage: (error: string) => void;
  /** Tells why frames do not come, and with "" that they do again. */
  onTrouble: (error: string) => void;
}

/** So many frames are fetched before their time, to bridge a slow moment. */
const framesAhead = 10;

/** Paints the frames that it is asked for. It fetches one at a time, and leaves out those that would come too late. */
export class Projector {
  private readonly controller = new AbortController();
  private readonly held = new Map<number, ImageData>();
  private wanted = 0;
  private painted = -1;
  private next = 0;
  private playing = false;
  private fetching = false;
  /** How long the last two frames took to come, in seconds. The lesser counts, since one may have had to seek. */
  private delays = [0];

  constructor(
    private readonly place: Place,
    private readonly movie: Movie,
    private readonly screen: Screen,
  ) {}

  show(frame: number, playing: boolean): void {
    const wasLeftOut = !playing && frame !== this.painted && !this.held.has(frame);
    if (frame < this.wanted || wasLeftOut) {
      this.held.clear();
      [this.next, this.painted, this.delays] = [frame, -1, [0]];
    }
    [this.wanted, this.playing] = [frame, playing];
    this.paintLatest();
    if (!this.fetching) void this.fetchAll();
  }

  close(): void {
    this.controller.abort();
  }

  private paintLatest(): void {
    const due = [...this.held.keys()].filter((frame) => frame <= this.wanted);
    const latest = Math.max(...due);
    const image = this.held.get(latest);
    if (image && latest > this.painted) this.screen.paint(image, (this.painted = latest));
    for (const frame of due) this.held.delete(frame);
  }

  /** Returns the first frame that can still come in time, or nothing while enough are here. */
  private choose(): number | undefined {
    const { times } = this.movie;
    const arrival = (times[this.wanted] ?? 0) + Math.min(...this.delays, 1);
    const inTime = this.playing ? Math.max(indexAt(times, arrival), this.wanted) : this.wanted;
    const frame = Math.max(this.next, inTime);
    const last = Math.min(inTime + (this.playing ? framesAhead : 0), times.length - 1);
    return frame <= last && this.painted < last ? frame : undefined;
  }

  private async fetchAll(): Promise<void> {
    const { signal } = this.controller;
    this.fetching = true;
    for (let frame; !signal.aborted && (frame = this.choose()) !== undefined;) {
      this.next = frame + 1;
      try {
        const asked = performance.now();
        this.held.set(frame, await this.fetch(frame));
        this.delays = [...this.delays.slice(-1), (performance.now() - asked) / 1000];
        this.screen.onTrouble("");
        this.paintLatest();
      } catch (error) {
        if (signal.aborted) return;
        this.screen.onTrouble(messageOf(error));
        this.next = Math.min(this.next, frame);
        await new Promise((resolve) => setTimeout(resolve, retryPause));
      }
    }
    this.fetching = false;
  }

  private async fetch(frame: number): Promise<ImageData> {
    const { data } = await loadWhole(apiURL("frames", this.place, { frame, count: 1 }), { signal: this.controller.signal });
    const length = new DataView(data).getUint32(0, true);
    if (length > 0) this.screen.onDamage(plain(new TextDecoder().decode(new Uint8Array(data, 4, length))));
    return new ImageData(new Uint8ClampedArray(data, 4 + length), this.movie.width, this.movie.height);
  }
}
