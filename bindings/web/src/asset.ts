// Loaded assets, and the counts that keep them.

import { BalerError } from "./error.js";
import type { Plan, PlannedAsset } from "./protocol.js";
import type { Trace } from "./trace.js";

/** Browsers tell most formats by their content, but not these. */
const TYPES: Record<string, string> = { svg: "image/svg+xml", js: "text/javascript", css: "text/css", wasm: "application/wasm" };

interface Content {
  key: string;
  asset: PlannedAsset;
  count: number;
  bytes?: Uint8Array<ArrayBuffer>;
  url?: string;
}

/** The content that is in memory. Each is there once, however many loads hold it. */
export class Residents {
  trace?: Trace;
  readonly #all = new Map<string, Content>();

  /** What handles hold now. */
  get usage(): { assets: number; bytes: number } {
    return { assets: this.#all.size, bytes: [...this.#all.values()].reduce((sum, it) => sum + (it.bytes?.length ?? 0), 0) };
  }

  hold(asset: PlannedAsset): Content {
    const key = asset.hash + asset.path;
    const content = this.#all.get(key) ?? { key, asset, count: 0 };
    this.#all.set(key, content);
    content.count += 1;
    return content;
  }

  fill(content: Content, bytes: Uint8Array<ArrayBuffer>): void {
    if (content.bytes) return;
    content.bytes = bytes;
    this.trace?.add({ load: [content.asset.path, bytes.length, content.asset.bundle] });
  }

  release(content: Content): void {
    if (--content.count > 0) return;
    if (content.url) URL.revokeObjectURL(content.url);
    this.#all.delete(content.key);
    if (content.bytes) this.trace?.add({ free: content.asset.path });
  }
}

/** All that one load holds. */
export class Load {
  contents: Content[];

  /** The paths that were asked for. */
  roots: string[];

  /** `site` is where the game asked, if it is traced. */
  constructor(readonly plan: Plan, readonly residents: Residents, readonly site: string) {
    this.contents = plan.assets.map((asset) => residents.hold(asset));
    this.roots = plan.roots.map((place) => plan.assets[place].path);
    this.roots.forEach((path) => residents.trace?.add({ hold: [path, site] }));
  }

  release(): void {
    this.roots.splice(0).forEach((path) => this.residents.trace?.add({ release: [path, this.site] }));
    this.contents.forEach((content) => this.residents.release(content));
    this.contents = [];
  }
}

/** A loaded asset. It keeps all that it refers to, until the handle or group that it came from is released. */
export class Asset {
  readonly #load: Load;
  readonly #place: number;

  /** @internal */
  constructor(load: Load, place: number) {
    this.#load = load;
    this.#place = place;
  }

  get path(): string {
    return this.#load.plan.assets[this.#place].path;
  }

  /** The usual extension of its format, which a cooker may have changed: `ktx2` for a cooked `stone.png`. */
  get format(): string {
    return this.#load.plan.assets[this.#place].format;
  }

  /** Other handles share these, so do not change them. */
  get bytes(): Uint8Array<ArrayBuffer> {
    const bytes = this.#load.contents[this.#place]?.bytes;
    if (!bytes) throw new BalerError("Cancelled", `\`${this.path}\` has been released`);
    return bytes;
  }

  text(): string {
    return new TextDecoder().decode(this.bytes);
  }

  /** A `blob:` URL, which is revoked with the asset's last handle. */
  url(): string {
    const [bytes, type] = [this.bytes, TYPES[this.format.toLowerCase()]];
    return (this.#load.contents[this.#place].url ??= URL.createObjectURL(new Blob([bytes], { type })));
  }

  /** What it refers to directly. */
  get dependencies(): Asset[] {
    return this.#load.plan.assets[this.#place].needs.map(([, place]) => new Asset(this.#load, place));
  }

  /** Any asset that was loaded with it, by its path or the name that refers to it. */
  find(name: string): Asset | undefined {
    const { assets } = this.#load.plan;
    const place = assets.flatMap((it) => it.needs).find((need) => need[0] === name)?.[1] ?? assets.findIndex((it) => it.path === name);
    return place < 0 ? undefined : new Asset(this.#load, place);
  }
}

/** The asset that was asked for. */
export class Handle extends Asset {
  /** Frees whatever no other handle needs. Calling it again does nothing. */
  readonly release: () => void;

  /** @internal */
  constructor(load: Load) {
    super(load, load.plan.roots[0]);
    this.release = () => load.release();
  }
}

/** Several assets that were loaded together. */
export interface Group {
  assets: Asset[];
  release(): void;
}
