// Has a release answer the page's own requests.

import { adoptWorkers, clearOtherPaths, keepPage, takeControl } from "./control.js";
import { Game, type OpenOptions, mountOrClose } from "./game.js";
import type { Progress } from "./protocol.js";
import { compileModule } from "./start.js";
import { storageName } from "./storage.js";

export interface InterceptOptions extends OpenOptions {
  /** The default is `baler-sw.js` beside the page. Assets are named by their paths from its folder. */
  serviceWorker?: string | URL;
  /** Tells how far the update is. */
  onProgress?: (progress: Progress) => void;
}

/** Once the game is open, the service worker has so many milliseconds more to start. */
const PATIENCE = 5000;

/** Opens the game and updates it. From then on, its release answers the page's requests for files that it has. */
export async function intercept(url: string | URL, options: InterceptOptions = {}): Promise<Game> {
  const script = new URL(options.serviceWorker ?? "baler-sw.js", document.baseURI);
  const control = takeControl(script);
  const [game, refusal] = await openServed(url, options, script, control);
  if (game.hasServiceWorker) return game;
  console.warn(`Baler has no service worker (${refusal}), so it answers only the requests that scripts make`);
  (await import("./fallback.js")).answerInPage(game, new URL(".", script).href);
  return game;
}

/** Gives the game and, if the service worker does not serve it, the reason. */
export async function openServed(url: string | URL, options: InterceptOptions, script: URL, control: Promise<string>, first?: Promise<Response | undefined>): Promise<[Game, unknown]> {
  control.catch(() => undefined);
  let module!: Response;
  const game = await mountOrClose(new Game(compileModule((response) => (module = response.clone()), first)), url, options);
  const { error } = await game.update(options).catch((error) => (game.close(), Promise.reject(error)));
  if (error) console.warn(`Baler goes on with the stored release: ${error.message}`);
  game.pin();
  try {
    const tab = await Promise.race([control, new Promise<never>((_, reject) => setTimeout(reject, PATIENCE, "it did not start in time"))]);
    await game.serve(tab);
    adoptWorkers(tab);
  } catch (refusal) {
    return [game, refusal];
  }
  const scope = new URL(".", script).href;
  // With a full quota the game runs, but not offline.
  await keepPage(scope, module).catch(() => undefined);
  if (options.storage) clearOtherPaths(scope, storageName(options.storage, options.publicKey)).catch(() => undefined);
  return [game, undefined];
}
