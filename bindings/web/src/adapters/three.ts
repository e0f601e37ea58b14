// three.js: `useBaler(new GLTFLoader(), game)`.

import type { Game, Handle } from "../baler.js";
import { loadUrl, nameOf } from "./names.js";

/** The parts of a `THREE.Loader` that are used. */
interface Loader {
  path: string;
  manager: { setURLModifier(modify: (url: string) => string): unknown; resolveURL(url: string): string };
  /** A `GLTFLoader` gives its KTX2 images to this loader, which may have another manager. */
  ktx2Loader?: Loader | null;
  load(url: string, onLoad?: (result: never) => void, onProgress?: never, onError?: (error: unknown) => void): unknown;
}

/** For each manager, what its loaders are loading now. */
const loading = new WeakMap<Loader["manager"], Set<Handle>>();

/** Has a manager answer its loaders' URLs from the handles in the set that this gives. */
function handlesOf(manager: Loader["manager"]): Set<Handle> {
  const handles = loading.get(manager) ?? new Set<Handle>();
  if (loading.has(manager)) return handles;
  loading.set(manager, handles);
  // This cannot wait, which is why a model's whole closure is loaded first.
  manager.setURLModifier((url) => {
    const name = nameOf(url) ?? "";
    return [...handles].map((handle) => handle.find(name)).find((asset) => asset)?.url() ?? url;
  });
  return handles;
}

/** Makes `loader.load` and `loadAsync` read from `game`. The files are released once three.js has decoded them. */
export function useBaler<T extends Loader>(loader: T, game: Game): T {
  const load = loader.load.bind(loader);
  handlesOf(loader.manager);
  loader.load = (url, onLoad, onProgress, onError = console.error) => {
    loadUrl(game, loader.path + url).then((handle) => {
      const sets = [loader, loader.ktx2Loader ?? loader].map((it) => handlesOf(it.manager));
      if (handle) sets.forEach((handles) => handles.add(handle));
      const ending = <Value>(then?: (value: Value) => void) => (value: Value) => {
        if (handle) sets.forEach((handles) => handles.delete(handle));
        handle?.release();
        then?.(value);
      };
      // For an address, the model's uris must start from where it really lies.
      const real = handle && loader.path === "" ? handle.path.replace(/[%?#]/g, encodeURIComponent) : url;
      // An image element says nothing of why it failed.
      const explain = (error: unknown): void =>
        onError(error instanceof Event && handle?.format === "ktx2" ? new Error(`\`${handle.path}\` is cooked to KTX2, so it needs a KTX2Loader`) : error);
      load(real, ending(onLoad), onProgress, ending(explain));
    }, onError);
  };
  return loader;
}
