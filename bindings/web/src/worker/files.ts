// Gives single assets as files, for whatever answers the page's requests.

import type { AssetFile, Plan } from "../protocol.js";
import type { Loading } from "./loading.js";
import { mediaType } from "./media-types.js";

/** A file is kept for so many milliseconds after its last use, since a video asks for many ranges of it. */
const KEEP = 10_000;
/** A longer file is cut into chunks, each of which can be checked alone. */
const LONG = 512 << 10;
/** A file that is played in parts is completed and stored once a player has had this share of it. */
const MOST = 0.95;

export class Files {
  readonly #recent = new Map<string, { blob: Promise<Blob>; timer?: number }>();
  /** For each file that is played in parts: how many bytes were given, and the range since the player last sought. */
  readonly #given = new Map<string, [given: number, first: number, end: number]>();
  #preferences: string[] = [];

  constructor(readonly loading: Loading) {}

  setVariants(preferences: string[]): void {
    this.loading.wasm.now("setVariants", { preferences: (this.#preferences = preferences) });
  }

  /** `undefined` if no asset has the name. */
  async get(name: string, isImage: boolean): Promise<AssetFile | undefined> {
    let plan = this.loading.planIfThere(name);
    if (!plan) return undefined;
    if (isImage && plan.assets[0].format === "ktx2") plan = this.#planDecodable(name, plan);
    const { path, format, hash, bundle } = plan.assets[0];
    const key = hash + format;
    if (this.#recent.has(key)) this.loading.forget(plan.number);
    const entry = this.#recent.get(key) ?? { blob: this.loading.readOne(plan).then((bytes) => new Blob([bytes], { type: mediaType(format) })) };
    this.#recent.set(key, entry);
    const blob = await entry.blob.catch((error) => (this.#recent.delete(key), Promise.reject(error)));
    clearTimeout(entry.timer);
    entry.timer = setTimeout(() => this.#recent.delete(key), KEEP);
    return { path, format, bundle, blob };
  }

  /** For a video or audio element, a long file's bytes from `start` on, as soon as some are here. Nothing for any other name. */
  async part(name: string, start: number): Promise<{ blob?: Blob; total: number } | undefined> {
    const plan = this.loading.planIfThere(name);
    if (!plan) return undefined;
    const { size, hash, format } = plan.assets[0];
    const [before, first, end] = this.#given.get(hash) ?? [0, 0, 0];
    // A player waits for the first part after a start or a seek, so parts begin short and then grow.
    const run = start === end ? end - first : 0;
    const bytes = size > LONG && start < size ? await this.loading.readPart(plan, start, start + Math.min(run, LONG)) : undefined;
    this.loading.forget(plan.number);
    if (size <= LONG) return undefined;
    const type = mediaType(format);
    if (!bytes) return { blob: (await this.get(name, false))?.blob.slice(start, size, type), total: size };
    const given = before + bytes.length;
    this.#given.set(hash, [given, start - run, start + bytes.length]);
    if (given >= size * MOST) this.get(name, false).catch(() => undefined);
    return { blob: new Blob([bytes], { type }), total: size };
  }

  /** Plans with as many of the game's preferences as give a variant that is not KTX2. */
  #planDecodable(name: string, best: Plan): Plan {
    const [all, kept] = [this.#preferences, [] as string[]];
    for (const more of [[], ...all.map((it) => [it])]) {
      this.setVariants([...kept, ...more]);
      const plan = this.loading.planIfThere(name);
      const isDecodable = plan && plan.assets[0].format !== "ktx2";
      if (plan) this.loading.forget(isDecodable ? best.number : plan.number);
      if (isDecodable) best = plan;
      if (isDecodable || !plan) kept.push(...more);
    }
    this.setVariants(all);
    return best;
  }
}
