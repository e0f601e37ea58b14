// three.js: `useBaler(new GLTFLoader(), game)`.

import type { AssetFile, Game } from "../baler.js";
import { wrapRequests } from "../page/requests.js";
import { type Source, claim, filesOf, nameOf } from "../page/sources.js";
import { type CompressedTexture, unpack } from "./unpack.js";

/** The parts of a `THREE.LoadingManager` that are used. */
interface Manager {
  resolveURL(url: string): string;
  getHandler(file: string): unknown;
  itemStart(url: string): void;
  itemEnd(url: string): void;
}

/** The parts of a `THREE.Loader` that are used. */
interface Loader {
  path: string;
  manager: Manager;
  /** A `GLTFLoader` gives its KTX2 images to this loader, which may have another manager. */
  ktx2Loader?: Loader | null;
  load(url: never, onLoad?: (result: never) => void, onProgress?: never, onError?: (error: unknown) => void): unknown;
}

interface Ktx2Loader {
  parse(buffer: ArrayBuffer, onLoad: (texture: CompressedTexture) => void, onError: (error: unknown) => void): unknown;
}

/** For each manager, what answers its loaders. */
const sources = new WeakMap<Manager, Source>();
/** For each game, its loaders that are or may get a `KTX2Loader`. */
const ktx2Owners = new WeakMap<Game, Set<Loader>>();

/** Makes the loader, and all others of its manager, read from `game`. */
export function useBaler<T extends Loader>(loader: T, game: Game): T {
  wrapRequests();
  if ("ktx2Loader" in loader || "transcoderPath" in loader) ktx2Owners.set(game, (ktx2Owners.get(game) ?? new Set<Loader>()).add(loader));
  const files = filesOf(game, (file) => decode(file, game, loader.manager));
  // A loader that starts other files' paths from its URL must know where an address really lies.
  const followsPaths = String(loader.load).includes("extractUrlBase");
  const load = loader.load.bind(loader);
  serve(loader.manager, files);
  loader.load = (url: string, onLoad, onProgress, onError) => {
    let failure: unknown;
    const noting: Source = (name, isImage) => files(name, isImage || "isImageBitmapLoader" in loader).catch((error) => Promise.reject((failure = error)));
    // An image element says nothing of why it failed.
    const explain = onError && ((error: unknown): void => onError(error instanceof Event ? (failure ?? error) : error));
    const start = (real: string): unknown => {
      serve(loader.manager, noting);
      if (loader.ktx2Loader) serve(loader.ktx2Loader.manager, files);
      try {
        return load(real as never, onLoad, onProgress, explain);
      } finally {
        serve(loader.manager, files);
      }
    };
    return followsPaths ? startAtRealPath(loader, game, url, start) : start(url);
  };
  return loader;
}

function serve(manager: Manager, source: Source): void {
  const resolve = manager.resolveURL.bind(manager);
  if (!sources.has(manager)) {
    manager.resolveURL = (url) => {
      const resolved = resolve(url);
      claim(resolved, sources.get(manager) as Source);
      return resolved;
    };
  }
  sources.set(manager, source);
}

/** The manager counts the load from now, and only once, so that it does not finish early. */
function startAtRealPath({ manager, path }: Loader, game: Game, url: string, start: (url: string) => unknown): void {
  const name = nameOf(path + url);
  if (!name) return void start(url);
  manager.itemStart(url);
  game.preload([name]).catch(() => undefined);
  void game.file(name).catch(() => undefined).then((file) => {
    const { itemStart } = manager;
    manager.itemStart = () => (manager.itemStart = itemStart);
    try {
      start(file && path === "" && file.path !== name ? file.path.replace(/[%?#]/g, encodeURIComponent) : url);
    } finally {
      const isUncounted = manager.itemStart !== itemStart;
      manager.itemStart = itemStart;
      if (isUncounted) manager.itemEnd(url);
    }
  });
}

/** three.js cannot flip a compressed texture, and a shader's own sampling cannot be corrected. So it gets an image. */
async function decode({ path, blob }: AssetFile, game: Game, manager: Manager): Promise<Blob> {
  const known = [...(ktx2Owners.get(game) ?? [])].map((owner) => ("transcoderPath" in owner ? owner : owner.ktx2Loader));
  const reader = [manager.getHandler(".ktx2"), ...known].find((it) => it) as Ktx2Loader | undefined;
  if (!reader) throw new Error(`\`${path}\` is cooked to KTX2, so it needs a KTX2Loader: give one to \`useBaler\`, or cook a WebP variant`);
  const buffer = await blob.arrayBuffer();
  const image = await unpack(await new Promise((resolve, reject) => reader.parse(buffer, resolve, reject)));
  if (!image) throw new Error(`\`${path}\` is cooked to a format that this GPU cannot read; cook it to \`basis\` or \`webp\``);
  return image;
}
