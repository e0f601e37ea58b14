// Runs the module's tasks, and does the operations that they ask for. `wasm/boundary.rs` is the other side.

import { BalerError, type ErrorKind } from "../error.js";
import type { Progress } from "../protocol.js";
import { CORS, Download, retryAfter } from "./network.js";
import type { Store } from "./store.js";

interface Exports {
  memory: WebAssembly.Memory;
  inbox(length: number): number;
  start(task: number): void;
  complete(task: number, operation: number, isOk: boolean): void;
  cancel(task: number): void;
}

export interface TaskOptions {
  signal?: AbortSignal;
  priority?: number;
  onProgress?: (progress: Progress) => void;
  /** Called when a server answers a request for a range with the whole file. */
  onRangeIgnored?: () => void;
}

interface Task extends TaskOptions {
  end: (isOk: boolean, words: string[]) => void;
  downloads: Set<Download>;
}

type Answer = string | Uint8Array | void;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

export class Wasm {
  /** By their mounts' numbers. */
  readonly stores = new Map<string, Store>();
  readonly #exports: Exports;
  readonly #tasks = new Map<number, Task>();
  readonly #downloads = new Map<string, Download>();
  #count = 0;
  #onPiece: (piece: Uint8Array) => void = () => undefined;

  constructor(module: WebAssembly.Module) {
    const worker = {
      call: (words: number, length: number, data: number, dataLength: number): boolean => {
        try {
          this.#send(this.#doNow(this.#words(words, length), this.#view(data, dataLength)));
          return true;
        } catch (error) {
          this.#send(messageOf(error));
          return false;
        }
      },
      begin: (task: number, words: number, length: number): number => {
        const operation = ++this.#count;
        const complete = (isOk: boolean, answer: Answer): void => {
          this.#send(answer);
          this.#exports.complete(task, operation, isOk);
        };
        this.#doLater(this.#tasks.get(task)!, this.#words(words, length)).then((answer) => complete(true, answer), (error) => complete(false, messageOf(error)));
        return operation;
      },
      finish: (task: number, isOk: number, words: number, length: number): void => {
        this.#tasks.get(task)?.end(isOk !== 0, length > 0 ? this.#words(words, length) : []);
      },
    };
    const unicode = { lowercase: (codePoint: number) => String.fromCodePoint(codePoint).toLowerCase().codePointAt(0) };
    this.#exports = new WebAssembly.Instance(module, { worker, unicode }).exports as unknown as Exports;
  }

  /** Runs a command that does not wait. `onPiece` gets content, which it must copy. */
  now(words: (string | number)[], onPiece?: (piece: Uint8Array) => void): string[] {
    let [result, isOk]: [string[], boolean] = [[], true];
    if (onPiece) this.#onPiece = onPiece;
    const task = this.#start(words, { end: (...ending) => ([isOk, result] = ending), downloads: new Set() });
    this.#tasks.delete(task);
    this.#onPiece = () => undefined;
    if (!isOk) throw failure(result);
    return result;
  }

  async run(words: (string | number)[], options: TaskOptions = {}): Promise<string[]> {
    options.signal?.throwIfAborted();
    const downloads = new Set<Download>();
    let [task, abort] = [0, (): void => undefined];
    try {
      return await new Promise((resolve, reject) => {
        abort = () => reject(options.signal?.reason);
        options.signal?.addEventListener("abort", abort);
        task = this.#start(words, { ...options, downloads, end: (isOk, answer) => (isOk ? resolve(answer) : reject(failure(answer))) });
      });
    } finally {
      options.signal?.removeEventListener("abort", abort);
      this.#exports.cancel(task);
      this.#tasks.delete(task);
      downloads.forEach((download) => download.hangUp());
    }
  }

  #start(words: (string | number)[], task: Task): number {
    const number = ++this.#count;
    this.#tasks.set(number, task);
    // The module has no tables to compose names with.
    this.#send(words.join("\0").normalize());
    this.#exports.start(number);
    return number;
  }

  #doNow([operation, key, path, ...rest]: string[], data: Uint8Array): Answer {
    const store = this.stores.get(key) as Store;
    switch (operation) {
      case "piece": return this.#onPiece(data);
      case "read": return store.read(path, Number(rest[0]), Number(rest[1]));
      case "size": return String(store.size(path));
      case "append": return store.append(path, data);
      case "rename": return store.rename(path, rest[0]);
      case "remove": return store.remove(path);
      case "list": return store.list(path).join("\0");
      case "now": return String(Math.floor(Date.now() / 1000));
      case "progress": return this.#tasks.get(Number(key))?.onProgress?.({ done: Number(path), total: Number(rest[0]) });
      case "hang-up":
        this.#downloads.get(key)?.hangUp();
        this.#downloads.delete(key);
    }
  }

  async #doLater(task: Task, [operation, key, url, range]: string[]): Promise<Answer> {
    const store = this.stores.get(key) as Store;
    switch (operation) {
      case "next": return this.#downloads.get(key)?.next();
      case "sleep": return new Promise((resolve) => setTimeout(resolve, Number(key)));
      case "ready": return void (await Promise.all(store.list("").map((path) => store.ready(path))));
      case "fetch": {
        const [number, download] = [String(++this.#count), new Download()];
        task.downloads.add(download);
        const response = await download.start(url, range, task.priority ?? 0, store.isStored);
        if (range && response.status === 200) task.onRangeIgnored?.();
        if (task.signal?.aborted) return;
        this.#downloads.set(number, download);
        return [number, response.status, retryAfter(response)].join("\0");
      }
    }
  }

  #view(start: number, length: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length >>> 0);
  }

  #words(start: number, length: number): string[] {
    return decoder.decode(this.#view(start, length)).split("\0");
  }

  #send(answer: Answer): void {
    const bytes = answer instanceof Uint8Array ? answer : encoder.encode(typeof answer === "string" ? answer : "");
    this.#view(this.#exports.inbox(bytes.length), bytes.length).set(bytes);
  }
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function failure([kind, message]: string[]): BalerError {
  return new BalerError(message.includes(CORS) ? "Cors" : (kind as ErrorKind), message);
}
