// Gives single assets as files, for whatever answers the page's requests.

import type { AssetFile, Plan } from "../protocol.js";
import type { Loading } from "./loading.js";
import { mediaType } from "./media-types.js";

/** A file is kept for so many milliseconds after its last use, since a video asks for many ranges of it. */
const KEEP = 10_000;

export class Files {
  readonly #recent = new Map<string, { blob: Promise<Blob>; timer?: number }>();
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
