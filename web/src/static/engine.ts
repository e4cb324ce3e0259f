import type { Answer, Chosen, FromEngine, ToEngine } from "./messages";

/** A promise together with the means to settle it. */
class Pending<T> {
  resolve!: (value: T) => void;
  reject!: (reason: unknown) => void;
  readonly promise = new Promise<T>((resolve, reject) => Object.assign(this, { resolve, reject }));

  constructor() {
    this.promise.catch(() => undefined); // it may fail before anyone waits for it
  }
}

/** An answer on its way from the worker, which sends more only as the page reads. */
class Exchange {
  readonly response = new Pending<Response>();
  private readonly chunks: Uint8Array[] = [];
  private arrival = new Pending<void>();
  private ended = false;
  private failure?: Error;

  constructor(private readonly tell: (type: "taken" | "cancel") => void) {}

  receive(answer: Answer): void {
    if (answer.type === "head") {
      const source = { pull: this.pull.bind(this), cancel: () => this.tell("cancel") };
      const body = answer.status === 204 ? null : new ReadableStream<Uint8Array>(source, { highWaterMark: 0 });
      this.response.resolve(new Response(body, answer));
    } else if (answer.type === "chunk") {
      this.chunks.push(answer.data);
    } else if (answer.whole) {
      this.ended = true;
    } else {
      this.fail(new TypeError("The answer broke off."));
    }
    this.arrival.resolve();
  }

  fail(error: Error): void {
    this.failure = error;
    this.response.reject(error);
    this.arrival.resolve();
  }

  private async pull(stream: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    while (this.chunks.length === 0 && !this.ended && !this.failure) await (this.arrival = new Pending()).promise;
    if (this.failure) throw this.failure;
    const chunk = this.chunks.shift();
    if (!chunk) return stream.close();
    stream.enqueue(chunk);
    if (!this.ended) this.tell("taken");
  }
}

/** The Go side in a worker. It starts to load at once, and then opens one game. */
export class Engine {
  stopped = false;

  private readonly worker = new Worker("worker.js");
  private readonly ready = new Pending<void>();
  private readonly opened = new Pending<string>();
  private readonly exchanges = new Map<number, Exchange>();
  private lastID = 0;

  constructor() {
    this.worker.onmessage = (event: MessageEvent<FromEngine>) => this.receive(event.data);
    this.worker.onerror = (event) => this.stop(event.message || "The page's own files could not be loaded.");
  }

  /** Returns the game's name. With no files it is the sample. */
  async open(files: Chosen[]): Promise<string> {
    await this.ready.promise;
    this.post({ type: "open", files });
    return this.opened.promise;
  }

  /** Does what fetch does with a server. */
  async fetch(url: string, { method = "GET", headers, body, signal }: RequestInit = {}): Promise<Response> {
    await this.opened.promise;
    signal?.throwIfAborted();
    if (this.stopped) throw new TypeError("Trowel has stopped.");
    const id = ++this.lastID;
    const exchange = new Exchange((type) => this.post({ type, id }));
    this.exchanges.set(id, exchange);
    signal?.addEventListener("abort", () => {
      exchange.fail(signal.reason as Error);
      if (this.exchanges.delete(id)) this.post({ type: "cancel", id });
    });
    this.post({
      type: "request",
      id,
      method,
      url,
      headers: [...new Headers(headers)],
      body: body ? new Blob([body as BlobPart]) : undefined,
    });
    return exchange.response.promise;
  }

  private post(message: ToEngine): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromEngine): void {
    switch (message.type) {
      case "ready":
        return this.ready.resolve();
      case "opened":
        return this.opened.resolve(message.name);
      case "failed":
        return this.stop(message.error);
    }
    this.exchanges.get(message.id)?.receive(message);
    if (message.type === "end") this.exchanges.delete(message.id);
  }

  private stop(reason: string): void {
    const error = new Error(reason);
    this.stopped = true;
    this.worker.terminate();
    this.ready.reject(error);
    this.opened.reject(error);
    for (const exchange of this.exchanges.values()) exchange.fail(error);
  }
}
