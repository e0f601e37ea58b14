// Phaser 3 and 4: `useBaler(this, game)` at the top of `preload`.

import type { Game } from "../baler.js";
import { wrapRequests } from "../page/requests.js";
import { claim, filesOf } from "../page/sources.js";

/** The parts of a `Phaser.Loader.File` that are used. */
interface File {
  url: unknown;
  load(): void;
  loader: { baseURL: string };
}

interface Scene {
  load: { on(event: "addfile", listener: (key: string, type: string, loader: unknown, file: File) => void): unknown };
}

/** Makes the scene's loader read from `game`. */
export function useBaler(scene: Scene, game: Game): void {
  wrapRequests();
  const files = filesOf(game);
  scene.load.on("addfile", (_key, _type, _loader, file) => {
    const load = file.load.bind(file);
    file.load = () => {
      // Phaser leaves the base off a whole URL, and off audio that plays through an element.
      const urls = typeof file.url === "string" ? [file.url, file.loader.baseURL + file.url] : [];
      urls.forEach((url) => claim(url, (name) => files(name, true)));
      load();
    };
  });
}
