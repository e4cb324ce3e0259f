import { apiURL, messageOf, request, type Place } from "../lib/api";
import type { Movie } from "../lib/types";

/** Reads exact numbers of bytes from a stream. */
class Bytes {
  private rest: Uint8Array = new Uint8Array();

  constructor(private readonly reader: ReadableStreamDefaultReader<Uint8Array> | undefined) {}

  async fill<T extends Uint8Array | Uint8ClampedArray>(target: T): Promise<T> {
    for (let filled = 0; filled < target.length; ) {
      if (this.rest.length === 0) {
        const chunk = (await this.reader?.read())?.value;
        if (!chunk) throw new Error("the movie's frames broke off");
        this.rest = chunk;
      }
      const taken = this.rest.subarray(0, target.length - filled);
      target.set(taken, filled);
      filled += taken.length;
      this.rest = this.rest.subarray(taken.length);
    }
    return target;
  }
}

interface Feed {
  controller: AbortController;
  bytes: Promise<Bytes>;
  image: ImageData;
  next: number;
  reading: boolean;
}

/** Reading on past this many frames would take longer than asking afresh. */
const nearFrames = 24;

/** Paints the frames that it is asked for. It reads no further than that, which holds the server's decoding back. */
export class Projector {
  private wanted = 0;
  private feed?: Feed;

  constructor(
    private readonly place: Place,
    private readonly movie: Movie,
    private readonly paint: (image: ImageData, frame: number) => void,
    private readonly onDamage: (error: string) => void,
  ) {}

  /** While playing, frames that are late are read through, since a slow decoder would never catch up by seeking. */
  show(frame: number): void {
    const jumped = Math.abs(frame - this.wanted) > nearFrames;
    this.wanted = frame;
    let { feed } = this;
    if (!feed || jumped || frame < feed.next - (feed.reading ? 0 : 1)) {
      this.close();
      const controller = new AbortController();
      const answer = request(apiURL("frames", this.place, { frame }), { signal: controller.signal });
      const bytes = answer.then((response) => new Bytes(response.body?.getReader()));
      feed = this.feed = { controller, bytes, image: new ImageData(this.movie.width, this.movie.height), next: frame, reading: false };
    }
    if (!feed.reading) void this.read(feed);
  }

  close(): void {
    this.feed?.controller.abort();
  }

  private async read(feed: Feed): Promise<void> {
    feed.reading = true;
    try {
      const bytes = await feed.bytes;
      for (; feed.next <= this.wanted; feed.next++) {
        const length = new DataView((await bytes.fill(new Uint8Array(4))).buffer).getUint32(0, true);
        if (length > 0) this.onDamage(new TextDecoder().decode(await bytes.fill(new Uint8Array(length))));
        await bytes.fill(feed.image.data);
        if (feed !== this.feed) return;
        this.paint(feed.image, feed.next);
      }
      feed.reading = false;
    } catch (error) {
      if (!feed.controller.signal.aborted) this.onDamage(messageOf(error));
    }
  }
}
