// Gives the module its commands, and does the operations that they ask for.

import { BalerError, type ErrorKind } from "../error.js";
import type { Progress, SiteRequest } from "../protocol.js";
import { Boundary } from "./boundary.js";
import type { Held } from "./excerpts.js";
import type { Commands, Operations, SlowCommands } from "./messages.js";
import { CORS, Download, retryAfter } from "./network.js";
import type { Store } from "./store.js";

/** The files that a release needs, which an update sweeps away once they are old. */
const RELEASE_FILE = /^(bundles|manifests|\.baler\/releases)\//;

export interface TaskOptions {
  signal?: AbortSignal;
  priority?: number;
  onProgress?: (progress: Progress) => void;
  /** Called when a server answers a request for a range with the whole file. */
  onRangeIgnored?: () => void;
  /** Called whenever the server has sent something. */
  onBytes?: () => void;
  /** Says whether old releases must stay stored. */
  keepsReleases?: () => boolean;
  /** What is here of the bundle that is fetched. A second try does without it. */
  held?: Held;
  /** The module stores nothing of what it fetches. */
  isPassing?: boolean;
  /** Gets an asset's bytes, which it must copy. */
  onPiece?: (piece: Uint8Array) => void;
}

export class Wasm {
  /** By their mounts' numbers. */
  readonly stores = new Map<number, Store>();
  readonly #boundary: Boundary;

  constructor(readonly module: WebAssembly.Module, readonly authorize: (mount: number, url: string, wasRefused: boolean) => Promise<SiteRequest>) {
    this.#boundary = new Boundary(module);
  }

  /** Makes a mount known to the module. */
  add(mount: number, store: Store): void {
    const { origin } = store;
    const url = new URL(origin.url);
    const singleFile = origin.kind === "file" ? url.pathname.split("/").pop() : undefined;
    if (singleFile) url.pathname = url.pathname.replace(/[^/]*$/, "");
    this.now("add", { ...origin, url: url.href, singleFile, mount, isSite: origin.kind === "site" });
    this.stores.set(mount, store);
  }

  /** Runs a command that does not wait. */
  now<Name extends keyof Commands>(command: Name, fields: Parameters<Commands[Name]>[0], options: TaskOptions = {}): ReturnType<Commands[Name]> {
    let [isOk, result]: [boolean, unknown] = [true, undefined];
    this.#start({ ...fields, command }, options, [], (...ending) => ([isOk, result] = ending));
    if (!isOk) throw failure(result);
    return result as never;
  }

  async run<Name extends keyof SlowCommands>(command: Name, fields: Parameters<SlowCommands[Name]>[0], options: TaskOptions = {}): Promise<ReturnType<SlowCommands[Name]>> {
    options.signal?.throwIfAborted();
    const downloads: Download[] = [];
    let [cancel, abort] = [(): void => undefined, (): void => undefined];
    try {
      return await new Promise((resolve, reject) => {
        abort = () => reject(options.signal?.reason);
        options.signal?.addEventListener("abort", abort);
        cancel = this.#start({ ...fields, command }, options, downloads, (isOk, result) => (isOk ? resolve(result as never) : reject(failure(result))));
      });
    } finally {
      options.signal?.removeEventListener("abort", abort);
      cancel();
      downloads.forEach((download) => download.hangUp());
    }
  }

  #start(command: object, options: TaskOptions, downloads: Download[], end: (isOk: boolean, result: unknown) => void): () => void {
    const store = (mount: number): Store => this.stores.get(mount) as Store;
    const asked = new Set<string | undefined>();
    const operations: Operations = {
      size: ({ mount, path }) => ({ size: store(mount).size(path) }),
      read: ({ mount, path, start, end }) => ({ bytes: store(mount).read(path, start, end) }),
      append: ({ mount, path, bytes }) => store(mount).append(path, bytes),
      rename: ({ mount, path, to }) => store(mount).rename(path, to),
      remove: ({ mount, path }) => (RELEASE_FILE.test(path) && options.keepsReleases?.() ? undefined : store(mount).remove(path)),
      list: ({ mount, path }) => ({ paths: store(mount).list(path) }),
      ready: ({ mount }) => Promise.all(store(mount).list("").map((path) => store(mount).ready(path))),
      draw: ({ mount }) => (store(mount).isStored ? { bytes: crypto.getRandomValues(new Uint8Array(8)) } : {}),
      fetch: async ({ mount, url, range }) => {
        const { isStored, origin } = store(mount);
        const authorize = origin.isAuthorized ? this.authorize.bind(this, mount) : undefined;
        if (asked.size === asked.add(range).size) options.held?.splice(0);
        const download = downloads.push(new Download(url, { priority: options.priority ?? 0, isKept: isStored && !options.isPassing, held: options.held, authorize })) - 1;
        const response = await downloads[download].start(range);
        if (response.ok) options.onBytes?.();
        if (range && response.status === 200) options.onRangeIgnored?.();
        return options.signal?.aborted ? undefined : { download, status: response.status, retryAfter: retryAfter(response) };
      },
      next: async ({ download }) => {
        const bytes = await downloads[download].next();
        options.onBytes?.();
        return { bytes };
      },
      hangUp: ({ download }) => downloads[download].hangUp(),
      now: () => ({ seconds: Date.now() / 1000 }),
      sleep: ({ milliseconds }) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
      progress: (progress) => options.onProgress?.(progress),
      piece: ({ bytes }) => options.onPiece?.(bytes),
    };
    return this.#boundary.start(command, { operate: (name, fields) => operations[name as keyof Operations](fields), end });
  }
}

function failure(result: unknown): BalerError {
  const { kind, message } = result as { kind: ErrorKind; message: string };
  return new BalerError(message.includes(CORS) ? "Cors" : kind, message);
}
