// What the page and the worker say to each other.

import type { ErrorKind } from "./error.js";

export interface Progress {
  done: number;
  total: number;
}

export interface Origin {
  url: string;
  kind: "site" | "folder" | "file";
  keys: string[];
  contentKeys: string[];
  channel: string;
  gameVersion: number;
  game?: string;
  target?: string;
  priority: number;
  onTrial: boolean;
  /** Names its folder in place of the URL. */
  storage?: string;
  /** Whether the page must see each request first. */
  isAuthorized: boolean;
}

/** A request to the site, which `authorize` may change. */
export interface SiteRequest {
  url: string;
  headers: Record<string, string>;
  credentials?: RequestCredentials;
  /** The server has just answered this request with 401 or 403, so a token may have expired. */
  readonly wasRefused: boolean;
}

/** Why the site was of no use. */
export interface Failure {
  kind: ErrorKind;
  message: string;
}

/** The names that an update has touched. `dependents` load one of the others. */
export interface Changes {
  added: string[];
  removed: string[];
  changed: string[];
  dependents: string[];
}

/** What a release says about itself. A text that it lacks is empty. */
export interface ReleaseInfo {
  /** Its number in the channel. */
  sequence: number;
  /** Its version name, from `publish --name`. */
  name: string;
  notes: string;
  commit: string;
  game: string;
  target: string;
}

/** A stored release that the game no longer starts on. */
export interface Abandoned {
  release: ReleaseInfo;
  reason: string;
}

export interface Check {
  status: "up-to-date" | "available" | "offline" | "needs-newer-game" | "abandoned";
  /** What the channel offers this browser, unless it is offline. */
  release?: ReleaseInfo;
  /** With `offline`. */
  error?: Failure;
}

export interface Update extends Changes {
  /** With `offline`, `needs-newer-game` and `abandoned`, the game goes on with the release that it has. */
  status: "up-to-date" | "updated" | "offline" | "needs-newer-game" | "abandoned";
  /** What the channel offers this browser, unless it is offline. A plain build has none. */
  release?: ReleaseInfo;
  /** With `offline`. */
  error?: Failure;
}

export interface PlannedAsset {
  path: string;
  size: number;
  hash: string;
  bundle: string;
  format: string;
  /** The names that it refers to, each with its place in the plan. */
  needs: [string, number][];
}

export interface Plan {
  number: number;
  roots: number[];
  assets: PlannedAsset[];
}

/** One asset, as a server would give it. */
export interface AssetFile {
  path: string;
  format: string;
  bundle: string;
  /** Its `type` is that of the format. */
  blob: Blob;
}

/** Each call that the worker takes, with its arguments and its result. */
export interface Calls {
  start(module: WebAssembly.Module): void;
  /** Says that the page is fetching a file. */
  expectEarly(url: string): void;
  /** Gives that file, or nothing if the worker must fetch it itself. */
  giveEarly(url: string, bytes: ArrayBuffer | undefined): void;
  /** Starts to fetch files that the module is going to ask for. Each group waits until the one before it is nearly here. */
  fetchAhead(groups: string[][]): void;
  mount(number: number, origin: Origin): { isFresh: boolean; isStored: boolean };
  unmount(number: number): void;
  installed(number: number): ReleaseInfo | undefined;
  check(number: number): Check;
  update(number: number): Update;
  confirm(number: number): void;
  abandon(number: number, reason: string): boolean;
  abandoned(number: number): Abandoned | undefined;
  retry(number: number): void;
  setVariants(preferences: string[]): void;
  find(how: "labelled" | "list" | "weakDependencies", name: string): string[];
  plan(names: string[], follows: boolean): Plan;
  /** Sends the assets at these places, and forgets the plan. */
  read(plan: number, places: number[], priority: number): void;
  /** The next piece of a plan's only asset. At the end it is empty, and the plan is forgotten. */
  piece(plan: number): Uint8Array<ArrayBuffer>;
  forget(plan: number): void;
  file(name: string, isImage: boolean): AssetFile | undefined;
  preload(names: string[]): void;
  /** Keeps a site's mount on its release, whatever an update stores. */
  pin(number: number): void;
  /** Answers the service worker for the tab with this id. */
  serve(tab: string): void;
  /** Answers the notice `authorize`. A text is an error. */
  authorized(ticket: number, request: SiteRequest | string): void;
}

export type ToWorker = { id: number; call: keyof Calls; arguments: unknown[] } | { id: number; call: "abort" };

/** What arrives during a call. */
export interface News {
  progress?: Progress;
  assets?: [number, Uint8Array<ArrayBuffer>][];
}

/** What the worker says outside any call. */
export interface Notice {
  served?: Served;
  authorize?: { ticket: number; mount: number; url: string; wasRefused: boolean };
}

/** A file that the game was given. */
export interface Served {
  path: string;
  size: number;
  bundle: string;
}

export type FromWorker = { notice: Notice } | { id: number } & ({ news: News } | { result: unknown } | { kind: ErrorKind; message: string });
