// What the worker and the WebAssembly module say to each other.

import type { Abandoned, Changes, Check, Origin, PlannedAsset, Progress, ReleaseInfo } from "../protocol.js";

type OnMount<More = unknown> = { mount: number } & More;
type OnFile<More = unknown> = OnMount<{ path: string } & More>;
type OnLoad<More = unknown> = { load: number } & More;

/** An asset of a load, and where its bytes lie. */
export interface Located extends PlannedAsset {
  mount: number;
  /** Its bundle's file. A single-file build is here whole, and has none. */
  file?: string;
  bundleSize: number;
}

/** The commands that tell the updater how the game's starts went. For a plain build they do nothing. */
export interface TrialCommands {
  /** Gives the number of failed starts before this one. */
  beginTrial(fields: OnMount): number | undefined;
  confirm(fields: OnMount): void;
  abandon(fields: OnMount<{ reason: string }>): boolean | undefined;
  abandoned(fields: OnMount): Abandoned | undefined;
  retry(fields: OnMount): void;
}

/** What the module does at once. `wasm/commands.rs` has each. */
export interface Commands extends TrialCommands {
  /** For a single file, `url` is its folder. */
  add(fields: OnMount<Origin & { isSite: boolean; singleFile?: string }>): void;
  /** Mounts the stored build, or switches to it. */
  open(fields: OnMount): Changes;
  remove(fields: OnMount): void;
  installed(fields: OnMount): ReleaseInfo | undefined;
  setVariants(fields: { preferences: string[] }): void;
  labelled(fields: { name: string }): string[];
  list(fields: { name: string }): string[];
  weakDependencies(fields: { name: string }): string[];
  /** Finds the assets of a new load and, if it `follows` references, all that they need. */
  plan(fields: OnLoad<{ names: string[]; follows: boolean }>): { roots: number[]; assets: Located[] };
  /** Starts to read the asset at a place in the load. */
  start(fields: OnLoad<{ place: number }>): void;
  /** Lends the next bytes of that asset, through the operation `piece`. */
  piece(fields: OnLoad): void;
  /** Closes the bundle that the load has open. */
  close(fields: OnLoad): void;
  forget(fields: OnLoad): void;
}

/** What the module needs the network for. */
export interface SlowCommands {
  check(fields: OnMount): Check;
  update(fields: OnMount): Check;
  /** Fetches what every fetch from that asset's mount needs. */
  prepare(fields: OnLoad<{ place: number }>): void;
  /** Fetches that asset's bundle, or perhaps `only` the assets at some places. */
  fetch(fields: OnLoad<{ place: number; only: number[] }>): void;
  /** Fetches at least this range of a long asset of a site, and lends it through the operation `piece`. */
  part(fields: OnLoad<{ place: number; start: number; end: number }>): void;
}

/** What the module asks of the worker. Bytes that it gives lie in its memory, and must be copied at once. */
export interface Operations {
  size(fields: OnFile): { size: number };
  read(fields: OnFile<{ start: number; end: number }>): { bytes: Uint8Array };
  append(fields: OnFile<{ bytes: Uint8Array }>): void;
  rename(fields: OnFile<{ to: string }>): void;
  remove(fields: OnFile): void;
  /** The paths that start with this one. */
  list(fields: OnFile): { paths: string[] };
  /** Makes every file ready to be read. */
  ready(fields: OnMount): Promise<unknown>;
  /** Eight random bytes, unless the browser stores nothing. */
  draw(fields: OnMount): { bytes?: Uint8Array };
  fetch(fields: OnMount<{ url: string; range?: string }>): Promise<{ download: number; status: number; retryAfter: string } | undefined>;
  /** More of a download's body, which is empty at the end. */
  next(fields: { download: number }): Promise<{ bytes?: Uint8Array }>;
  hangUp(fields: { download: number }): void;
  now(): { seconds: number };
  sleep(fields: { milliseconds: number }): Promise<void>;
  progress(fields: Progress): void;
  piece(fields: { bytes: Uint8Array }): void;
}
