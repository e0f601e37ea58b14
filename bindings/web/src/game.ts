// `open`, and the game that it gives.

import { Asset, type Group, Handle, Load, Residents } from "./asset.js";
import { Connection } from "./connection.js";
import { fetchEarly } from "./early.js";
import { BalerError } from "./error.js";
import type { Abandoned, AssetFile, Changes, Check, News, Notice, Origin, Progress, ReleaseInfo, SiteRequest, Update } from "./protocol.js";
import { Trace, callerSite } from "./trace.js";

export interface OpenOptions {
  /** The text of `game.key.pub`, or of several. With none, the URL is a plain build's folder, or its `.baler` file. */
  publicKey?: string | string[];
  /** The text of the content key, or of several, for an encrypted build. */
  contentKey?: string | string[];
  channel?: string;
  gameVersion?: number;
  /** The game's `[game] name`, so that another game's release is refused. The default is the stored release's. */
  game?: string;
  /** The `--target` that releases must be built for. The default is the stored release's. */
  target?: string;
  /** Counts this start as failed until `confirm`, so that the game goes back from a release that keeps failing. */
  onTrial?: boolean;
  /** Stores the game under this name, not under its URL. Give one where each upload gets a new URL. */
  storage?: string;
  /** May change each request to the site before it is made, as by adding a token. */
  authorize?: (request: SiteRequest) => void | Promise<void>;
  /** @internal */
  hints?: string[][];
  signal?: AbortSignal;
}

export interface LoadOptions {
  signal?: AbortSignal;
  /** Higher goes first. The default is 0. */
  priority?: number;
  onProgress?: (progress: Progress) => void;
}

export interface Overlay {
  installed(): Promise<ReleaseInfo | undefined>;
  check(options?: { signal?: AbortSignal }): Promise<Check>;
  update(options?: LoadOptions): Promise<Update>;
  confirm(): Promise<void>;
  abandon(reason: string): Promise<boolean>;
  abandoned(): Promise<Abandoned | undefined>;
  retry(): Promise<void>;
  unmount(): Promise<void>;
}

/** For so many milliseconds, a release that `open` has just fetched counts as the newest. */
const FRESH = 5000;

/** Opens what this browser has stored of the game, without the network. On a first visit it fetches the newest release. */
export function open(url: string | URL, options: OpenOptions = {}): Promise<Game> {
  return mountOrClose(new Game(), url, options);
}

/** @internal */
export async function mountOrClose(game: Game, url: string | URL, options: OpenOptions): Promise<Game> {
  try {
    await game.mount(url, options);
    return game;
  } catch (error) {
    game.close();
    throw error;
  }
}

export class Game {
  /** False where the browser gives no storage, as in some private windows. Each visit then downloads again. */
  isStored = true;
  /** True once `intercept` has a service worker answer all of the page's requests. */
  hasServiceWorker = false;
  readonly #connection: Connection;
  readonly #residents = new Residents();
  readonly #mounts: Overlay[] = [];
  /** By their mounts' numbers. */
  readonly #authorizers: OpenOptions["authorize"][] = [];

  /** @internal */
  constructor(module?: Promise<WebAssembly.Module>) {
    this.#connection = new Connection((notice) => void this.#notice(notice), module);
  }

  /** What handles hold now. Whatever is left after a level has been released is a leak. */
  get usage(): { assets: number; bytes: number } {
    return this.#residents.usage;
  }

  /** The release that the game runs, without the network. A plain build has none. */
  installed(): Promise<ReleaseInfo | undefined> {
    return this.#mounts[0].installed();
  }

  /** Asks a site which release `update` would move to, and installs nothing. */
  check(options?: { signal?: AbortSignal }): Promise<Check> {
    return this.#mounts[0].check(options);
  }

  /** Moves to the newest release. Handles keep what they have. After `intercept`, it stores the release for the next visit. */
  update(options?: LoadOptions): Promise<Update> {
    return this.#mounts[0].update(options);
  }

  /** Says that the release which the game last loaded from works, and keeps it to go back to. */
  confirm(): Promise<void> {
    return this.#mounts[0].confirm();
  }

  /** Says that the same release does not work. If that gives true, reload the page to go back to an earlier one. */
  abandon(reason: string): Promise<boolean> {
    return this.#mounts[0].abandon(reason);
  }

  /** The newest stored release, if the game has gone back from it, and why. */
  abandoned(): Promise<Abandoned | undefined> {
    return this.#mounts[0].abandoned();
  }

  /** Lets the next visit start on the abandoned release again. */
  retry(): Promise<void> {
    return this.#mounts[0].retry();
  }

  /** For development: asks for a new build twice a second, until the function that it returns is called. */
  watch(onChange: (changes: Changes) => void): () => void {
    let timer: number | undefined;
    const look = async (): Promise<void> => {
      const update = await this.#connection.call("update", [0]).catch(() => undefined);
      if (timer === undefined) return;
      timer = setTimeout(look, 500);
      if (update?.status === "updated") onChange(update);
    };
    timer = setTimeout(look, 500);
    return () => {
      clearTimeout(timer);
      timer = undefined;
    };
  }

  /** Loads an asset by its path, address or variant name, with all that it refers to. */
  async load(name: string, options?: LoadOptions): Promise<Handle> {
    return new Handle(await this.#load([name], this.#residents.trace && callerSite(), options));
  }

  async loadAll(names: string[], options?: LoadOptions): Promise<Group> {
    return groupOf(await this.#load(names, this.#residents.trace && callerSite(), options));
  }

  async loadLabel(label: string, options?: LoadOptions): Promise<Group> {
    const [site, names] = [this.#residents.trace && callerSite(), await this.labelled(label)];
    if (names.length === 0) throw new BalerError("NotFound", `no asset has the label \`${label}\``);
    return groupOf(await this.#load(names, site, options));
  }

  /** Reads one asset piece by piece, without what it refers to. */
  async stream(name: string): Promise<ReadableStream<Uint8Array>> {
    const { number, assets } = await this.#connection.call("plan", [[name], false]);
    this.#residents.trace?.add({ stream: assets[0].path });
    return new ReadableStream({
      pull: async (controller) => {
        const piece = await this.#connection.call("piece", [number]);
        if (piece.length > 0) controller.enqueue(piece);
        else controller.close();
      },
      cancel: () => this.#connection.call("forget", [number]),
    });
  }

  /** One asset without what it refers to, or nothing if no asset has the name. `isImage` prefers a variant that a browser decodes. */
  async file(name: string, { isImage = false } = {}): Promise<AssetFile | undefined> {
    const file = await this.#connection.call("file", [name, isImage]);
    if (file) this.#residents.trace?.addFile({ ...file, size: file.blob.size });
    return file;
  }

  /** Downloads assets, with all that they refer to, and holds none of them in memory. */
  preload(names: string[]): Promise<void> {
    return this.#connection.call("preload", [names]);
  }

  /** @internal */
  pin(): void {
    this.#connection.tell("pin", [0]);
  }

  /** @internal */
  async serve(tab: string): Promise<void> {
    await this.#connection.call("serve", [tab]);
    this.hasServiceWorker = true;
  }

  /** Records all later loads. With a `url`, such as `/.baler/trace` of `baler serve --trace`, the lines go there too. */
  trace(url?: string | URL): Trace {
    return (this.#residents.trace = new Trace(url));
  }

  /** Names what the game does next, in its trace. */
  mark(name: string): void {
    this.#residents.trace?.add({ mark: name });
  }

  labelled(label: string): Promise<string[]> {
    return this.#connection.call("find", ["labelled", label]);
  }

  /** The names in a folder and below it. */
  list(folder = ""): Promise<string[]> {
    return this.#connection.call("find", ["list", folder]);
  }

  /** What an asset may load later, to load ahead. */
  weakDependencies(name: string): Promise<string[]> {
    return this.#connection.call("find", ["weakDependencies", name]);
  }

  /** Says which variants later loads choose, best first. */
  setVariants(preferences: string[]): Promise<void> {
    return this.#connection.call("setVariants", [[...preferences]]);
  }

  /** Mounts another build over the game, such as a mod or DLC. */
  async mount(location: string | URL, options: OpenOptions & { priority?: number } = {}): Promise<Overlay> {
    const url = new URL(location, globalThis.document?.baseURI ?? globalThis.location.href);
    const { publicKey, contentKey = [], channel = "stable", gameVersion = 0, game, target, priority = 0, onTrial = false, storage, authorize, signal } = options;
    const kind = publicKey !== undefined ? "site" : url.pathname.endsWith(".baler") ? "file" : "folder";
    url.hash = "";
    const [keys, contentKeys] = [trimmed(publicKey ?? []), trimmed(contentKey)];
    const origin: Origin = { url: url.href, kind, keys, contentKeys, channel, gameVersion, game, target, priority, onTrial, storage, isAuthorized: !!authorize };
    const number = this.#mounts.length;
    let freshUntil = 0;
    const overlay: Overlay = {
      installed: () => this.#connection.call("installed", [number]),
      check: ({ signal } = {}) => this.#connection.call("check", [number], { signal }),
      update: async (options = {}) => {
        const isFresh = performance.now() < freshUntil;
        freshUntil = 0;
        if (isFresh) return { status: "up-to-date", release: await overlay.installed(), added: [], removed: [], changed: [], dependents: [] };
        return this.#connection.call("update", [number], { signal: options.signal, onNews: progressOf(options) });
      },
      confirm: () => this.#connection.call("confirm", [number]),
      abandon: (reason) => this.#connection.call("abandon", [number, reason]),
      abandoned: () => this.#connection.call("abandoned", [number]),
      retry: () => this.#connection.call("retry", [number]),
      unmount: () => this.#connection.call("unmount", [number]),
    };
    this.#mounts.push(overlay);
    this.#authorizers.push(authorize);
    void fetchEarly(origin, this.#connection, options.hints);
    const opened = await this.#connection.call("mount", [number, origin], { signal });
    if (opened.isFresh) freshUntil = performance.now() + FRESH;
    this.isStored &&= opened.isStored;
    return overlay;
  }

  /** Ends the worker and all that is loading. Handles stay valid. */
  close(): void {
    this.#connection.close();
  }

  async #notice({ served, authorize }: Notice): Promise<void> {
    if (served) this.#residents.trace?.addFile(served);
    if (!authorize) return;
    const request: SiteRequest = { url: authorize.url, headers: {}, wasRefused: authorize.wasRefused };
    try {
      await this.#authorizers[authorize.mount]?.(request);
      await this.#connection.call("authorized", [authorize.ticket, { ...request, url: String(request.url) }]);
    } catch (error) {
      this.#connection.tell("authorized", [authorize.ticket, `\`authorize\` failed: ${error}`]);
    }
  }

  async #load(names: string[], site = "unknown", options: LoadOptions = {}): Promise<Load> {
    options.signal?.throwIfAborted();
    const load = new Load(await this.#connection.call("plan", [names, true]), this.#residents, site);
    const { trace } = this.#residents;
    trace?.add({ request: [load.plan.number, load.roots] });
    const places = load.contents.flatMap((content, place) => (content.bytes ? [] : [place]));
    const onNews = (news: News): void => {
      for (const [place, bytes] of news.assets ?? []) this.#residents.fill(load.contents[place], bytes);
      progressOf(options)(news);
    };
    try {
      await this.#connection.call("read", [load.plan.number, places, options.priority ?? 0], { signal: options.signal, onNews });
      trace?.add({ end: [load.plan.number, true] });
      return load;
    } catch (error) {
      trace?.add({ end: [load.plan.number, false] });
      load.release();
      this.#connection.tell("forget", [load.plan.number]);
      throw error;
    }
  }
}

function trimmed(keys: string | string[]): string[] {
  return [keys].flat().map((key) => key.trim());
}

function groupOf(load: Load): Group {
  return { assets: load.plan.roots.map((place) => new Asset(load, place)), release: () => load.release() };
}

function progressOf({ onProgress }: LoadOptions): (news: News) => void {
  return ({ progress }) => progress && onProgress?.(progress);
}
