// Phaser 4: `useBaler(this, game)` at the top of `preload`.

import type { Game, Handle } from "../baler.js";
import { loadUrl } from "./names.js";

/** The parts of a `Phaser.Loader.File` that are used. */
interface File {
  url: unknown;
  load(): void;
  loader: { nextFile(file: File, isOk: boolean): void };
}

interface Scene {
  load: {
    on(event: "addfile", listener: (key: string, type: string, loader: unknown, file: File) => void): unknown;
    on(event: "complete", listener: () => void): unknown;
  };
}

/** Makes the scene's loader read from `game`. The files are released once Phaser has decoded them all. */
export function useBaler(scene: Scene, game: Game): void {
  const handles: Handle[] = [];
  scene.load.on("complete", () => handles.splice(0).forEach((handle) => handle.release()));
  scene.load.on("addfile", (_key, _type, _loader, file) => {
    const [url, load] = [file.url, file.load.bind(file)];
    if (typeof url !== "string") return;
    let asked: Promise<void> | undefined;
    file.load = () => {
      asked ??= loadUrl(game, url).then((handle) => {
        if (handle) handles.push(handle);
        file.url = handle?.url() ?? url;
        load();
      }, (error) => {
        console.error(error);
        file.loader.nextFile(file, false);
      });
    };
  });
}
