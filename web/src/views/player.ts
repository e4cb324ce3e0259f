import { signal } from "@preact/signals";
import { apiURL, messageOf, type Place } from "../lib/api";
import { preference } from "../lib/hooks";
import { Recent } from "../lib/recent";
import type { Loop, Sound } from "../lib/types";
import { loadWhole } from "./fetching";

export const volume = preference("volume", "0.8");

/** Returns the frame that sounds once `played` frames have gone by. */
function fold(played: number, loop: Loop | undefined): number {
  if (!loop || played < loop.end) return played;
  const span = loop.end - loop.start;
  const [rounds, into] = [Math.floor((played - loop.start) / span), (played - loop.start) % span];
  return loop.ping_pong && rounds % 2 === 1 ? loop.end - 1 - into : loop.start + into;
}

interface Programme {
  place: Place;
  seconds: number;
  /** Without a sound, the player is only a clock. */
  sound?: Sound;
  soundStart?: number;
  onDamage: (error: string) => void;
}

/** One stretch of playing. It counts in frames of the sound, as if its loop were written out. */
interface Run {
  controller: AbortController;
  loop?: Loop;
  from: number;
  /** The frame up to which sound is scheduled. */
  until: number;
  /** When frame 0 sounds, on the clock's time. It slips if the server falls behind. */
  origin: number;
}

const [chunkSeconds, leadSeconds] = [0.2, 0.6];

/** Plays a sound of any length, a block at a time, and tells the time by what has been heard. */
export class Player {
  readonly playing = signal(false);
  private loop?: Loop;
  private paused = 0;
  private run?: Run;
  private audio?: AudioContext;
  private output?: GainNode;
  private readonly blocks = new Recent<number, Int16Array>(32);
  private readonly rate: number;
  /** Each frame is repeated so often, as browsers refuse low rates. */
  private readonly stretch: number;

  constructor(readonly programme: Programme) {
    this.rate = programme.sound?.rate ?? 1000;
    this.stretch = Math.ceil(8000 / this.rate);
  }

  /** The position in seconds. */
  get time(): number {
    if (!this.run) return this.paused;
    const { from, until, origin, loop } = this.run;
    const played = Math.max(Math.min((this.now - origin) * this.rate, until), from);
    return Math.min(fold(played, loop) / this.rate, this.programme.seconds);
  }

  play(): void {
    if (this.run) return;
    if (this.paused >= this.programme.seconds) this.paused = 0;
    const from = Math.ceil(this.paused * this.rate);
    const loop = this.loop && from < this.loop.end ? this.loop : undefined;
    const run = (this.run = { controller: new AbortController(), loop, from, until: from, origin: -Infinity });
    this.playing.value = true;
    this.pump(run).catch((error: unknown) => {
      if (this.run !== run) return;
      this.pause();
      this.programme.onDamage(messageOf(error));
    });
  }

  pause(): void {
    this.paused = this.time;
    this.run?.controller.abort();
    this.output?.disconnect();
    this.run = this.output = undefined;
    this.playing.value = false;
  }

  toggle(): void {
    if (this.run) this.pause();
    else this.play();
  }

  seek(seconds: number): void {
    const resume = this.run !== undefined && seconds < this.programme.seconds;
    this.pause();
    this.paused = Math.min(Math.max(seconds, 0), this.programme.seconds);
    if (resume) this.play();
  }

  setLoop(loop: Loop | undefined): void {
    this.loop = loop && loop.end > loop.start ? loop : undefined;
    this.seek(this.time);
  }

  setVolume(level: number): void {
    volume.value = String(level);
    if (this.output) this.output.gain.value = level ** 2;
  }

  close(): void {
    this.pause();
    void this.audio?.close();
  }

  private get now(): number {
    return this.audio?.currentTime ?? performance.now() / 1000;
  }

  private async pump(run: Run): Promise<void> {
    const { sound, seconds } = this.programme;
    if (sound) {
      // At the sound's own rate, chunks join without a click.
      this.audio ??= new AudioContext({ sampleRate: this.rate * this.stretch });
      this.output = new GainNode(this.audio, { gain: Number(volume.value) ** 2 });
      this.output.connect(this.audio.destination);
      this.audio.resume().catch(() => undefined); // it was closed meanwhile
    }
    const end = run.loop ? Infinity : Math.ceil(seconds * this.rate);
    while (this.run === run) {
      const ahead = run.origin + run.until / this.rate - this.now;
      if (run.until >= end && ahead <= 0) return this.seek(seconds);
      if (run.until >= end || ahead > leadSeconds) {
        await new Promise((resolve) => setTimeout(resolve, 25));
        continue;
      }
      const count = Math.min(Math.ceil(chunkSeconds * this.rate), end - run.until);
      const buffer = sound && (await this.fill(sound, run, count));
      if (this.run !== run) return;
      if (run.origin + run.until / this.rate < this.now + 0.005) {
        run.from = run.until;
        run.origin = (Math.ceil((this.now + 0.04) * this.rate) - run.until) / this.rate;
      }
      if (buffer && this.audio && this.output) {
        const source = new AudioBufferSourceNode(this.audio, { buffer });
        source.connect(this.output);
        source.start(run.origin + run.until / this.rate);
      }
      run.until += count;
    }
  }

  private async fill(sound: Sound, run: Run, count: number): Promise<AudioBuffer> {
    const buffer = new AudioBuffer({
      length: count * this.stretch,
      numberOfChannels: sound.channels,
      sampleRate: this.rate * this.stretch,
    });
    const channels = Array.from({ length: sound.channels }, (_, channel) => buffer.getChannelData(channel));
    const delay = Math.round((this.programme.soundStart ?? 0) * this.rate);
    let held: { number: number; samples: Int16Array } | undefined;
    for (let i = 0; i < buffer.length; i++) {
      const frame = fold(run.until + Math.floor(i / this.stretch), run.loop) - delay;
      if (frame < 0 || frame >= sound.length) continue;
      const number = Math.floor(frame / sound.block);
      if (held?.number !== number) held = { number, samples: await this.block(number, run.controller.signal) };
      const at = (frame % sound.block) * sound.channels;
      for (const [channel, data] of channels.entries()) data[i] = (held.samples[at + channel] ?? 0) / 32768;
    }
    return buffer;
  }

  private async block(number: number, signal: AbortSignal): Promise<Int16Array> {
    let samples = this.blocks.get(number);
    if (!samples) {
      const { data, damage } = await loadWhole(apiURL("samples", this.programme.place, { block: number }), { signal });
      if (damage) this.programme.onDamage(damage);
      this.blocks.set(number, (samples = new Int16Array(data)));
    }
    return samples;
  }
}
