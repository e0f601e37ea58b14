// three.js: `useBaler(new GLTFLoader(), game)`.

import type { Game, Handle } from "../baler.js";
import { loadUrl, nameOf } from "./names.js";

/** The parts of a `THREE.Loader` that are used. */
interface Loader {
  path: string;
  manager: { setURLModifier(modify: (url: string) => string): unknown; resolveURL(url: string): string };
  load(url: string, onLoad?: (result: never) => void, onProgress?: never, onError?: (error: unknown) => void): unknown;
}

/** For each manager, what its loaders are loading now. */
const loading = new WeakMap<Loader["manager"], Set<Handle>>();

/** Makes `loader.load` and `loadAsync` read from `game`. The files are released once three.js has decoded them. */
export function useBaler<T extends Loader>(loader: T, game: Game): T {
  const handles = loading.get(loader.manager) ?? new Set<Handle>();
  loading.set(loader.manager, handles);
  // This cannot wait, which is why a model's whole closure is loaded first.
  loader.manager.setURLModifier((url) => {
    const name = nameOf(url) ?? "";
    return [...handles].map((handle) => handle.find(name)).find((asset) => asset)?.url() ?? url;
  });
  const load = loader.load.bind(loader);
  loader.load = (url, onLoad, onProgress, onError = console.error) => {
    loadUrl(game, loader.path + url).then((handle) => {
      if (handle) handles.add(handle);
      const ending = <Value>(then?: (value: Value) => void) => (value: Value) => {
        if (handle && handles.delete(handle)) handle.release();
        then?.(value);
      };
      // For an address, the model's uris must start from where it really lies.
      const real = handle && loader.path === "" ? handle.path.replace(/[%?#]/g, encodeURIComponent) : url;
      load(real, ending(onLoad), onProgress, ending(onError));
    }, onError);
  };
  return loader;
}
