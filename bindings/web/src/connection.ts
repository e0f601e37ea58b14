// The page's end of the worker.

import { BalerError } from "./error.js";
import type { Calls, FromWorker, News } from "./protocol.js";

export interface Watch {
  signal?: AbortSignal;
  onNews?: (news: News) => void;
}

interface Pending extends Watch {
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
}

export class Connection {
  readonly #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  readonly #pending = new Map<number, Pending>();
  #count = 0;
  #ended?: BalerError;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(data);
    this.#worker.onerror = (event) => this.close(new BalerError("Io", `Baler's worker failed: ${event.message ?? "it did not load"}`));
    // A host may not know the type of a `.wasm`, which `compileStreaming` insists on.
    fetch(new URL("./baler.wasm", import.meta.url))
      .then(({ body }) => WebAssembly.compileStreaming(new Response(body, { headers: { "content-type": "application/wasm" } })))
      .then((module) => this.call("start", [module]))
      .catch((error) => this.close(new BalerError("Unreachable", `\`baler.wasm\` did not load: ${error}`)));
  }

  async call<Name extends keyof Calls>(call: Name, values: Parameters<Calls[Name]>, watch: Watch = {}): Promise<ReturnType<Calls[Name]>> {
    if (this.#ended) throw this.#ended;
    watch.signal?.throwIfAborted();
    const id = this.#count++;
    const abort = (): void => {
      this.#worker.postMessage({ id, call: "abort" });
      this.#pending.get(id)?.reject(watch.signal?.reason);
    };
    watch.signal?.addEventListener("abort", abort);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { ...watch, resolve, reject });
        this.#worker.postMessage({ id, call, arguments: values });
      });
    } finally {
      this.#pending.delete(id);
      watch.signal?.removeEventListener("abort", abort);
    }
  }

  /** A call whose end does not matter. */
  tell<Name extends keyof Calls>(call: Name, values: Parameters<Calls[Name]>): void {
    this.call(call, values).catch(() => undefined);
  }

  close(why: BalerError = new BalerError("Cancelled", "the game has been closed")): void {
    this.#ended ??= why;
    this.#worker.terminate();
    this.#pending.forEach((pending) => pending.reject(why));
  }

  #receive(message: FromWorker): void {
    const pending = this.#pending.get(message.id);
    if ("news" in message) pending?.onNews?.(message.news);
    else if ("kind" in message) pending?.reject(new BalerError(message.kind, message.message));
    else pending?.resolve(message.result as never);
  }
}
