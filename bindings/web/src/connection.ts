// The page's end of the worker.

import { BalerError } from "./error.js";
import type { Calls, FromWorker, News, Notice } from "./protocol.js";
import { compileModule, startWorker } from "./start.js";

export interface Watch {
  signal?: AbortSignal;
  onNews?: (news: News) => void;
}

interface Pending extends Watch {
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
}

export class Connection {
  readonly #worker = startWorker();
  readonly #pending = new Map<number, Pending>();
  #count = 0;
  #ended?: BalerError;

  constructor(readonly onNotice: (notice: Notice) => void, module = compileModule()) {
    const fail = (file: string) => (error: { message: string }) => this.close(new BalerError("Unreachable", `\`${file}\` did not load: ${error.message}`));
    this.#worker.then((worker) => {
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(data);
      worker.onerror = (event) => this.close(new BalerError("Io", `Baler's worker failed: ${event.message}`));
    }, fail("worker.js"));
    module.then((module) => this.call("start", [module])).catch(fail("baler.wasm"));
  }

  async call<Name extends keyof Calls>(call: Name, values: Parameters<Calls[Name]>, watch: Watch = {}): Promise<ReturnType<Calls[Name]>> {
    if (this.#ended) throw this.#ended;
    watch.signal?.throwIfAborted();
    const id = this.#count++;
    const abort = (): void => {
      this.#worker.then((worker) => worker.postMessage({ id, call: "abort" })).catch(() => undefined);
      this.#pending.get(id)?.reject(watch.signal?.reason);
    };
    watch.signal?.addEventListener("abort", abort);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { ...watch, resolve, reject });
        this.#worker.then((worker) => worker.postMessage({ id, call, arguments: values })).catch(reject);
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
    this.#worker.then((worker) => worker.terminate()).catch(() => undefined);
    this.#pending.forEach((pending) => pending.reject(why));
  }

  #receive(message: FromWorker): void {
    if ("notice" in message) return this.onNotice(message.notice);
    const pending = this.#pending.get(message.id);
    if ("news" in message) pending?.onNews?.(message.news);
    else if ("kind" in message) pending?.reject(new BalerError(message.kind, message.message));
    else pending?.resolve(message.result as never);
  }
}
