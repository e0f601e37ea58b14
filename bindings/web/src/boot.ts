// Opens the release for `launcher.ts`. It holds the worker's script, which saves a first visit a round trip.

import { takeControl } from "./control.js";
import type { Game } from "./game.js";
import { openServed } from "./intercept.js";

/** URLs start from the page. */
export interface Settings {
  /** The page's name in the release. */
  page: string;
  /** The original page, which runs on the host's plain files. With `.js` after it, a script that holds its bytes. */
  plain: string;
  site: string;
  serviceWorker: string;
  /** The folder of this script and the module. */
  package: string;
  publicKey: string[];
  storage?: string;
  /** Whether the game counts on a service worker for the headers that threads need. */
  isolates: boolean;
}

/** Gives the bytes of the release's page. `hints` are the site's files that a first visit is sure to need. */
export type Boot = (settings: Settings, hints: string[][], module: Promise<Response | undefined>) => Promise<Uint8Array>;

/** The label of what a trace saw. */
const START = "start";

const boot: Boot = async ({ page, site, serviceWorker, publicKey, storage, isolates }, hints, module) => {
  const script = new URL(serviceWorker, location.href);
  const needsHeaders = isolates && !crossOriginIsolated && !navigator.serviceWorker.controller && top === self;
  const control = takeControl(script);
  if (needsHeaders) {
    // The browser's cache gets all of the module first, so that it is not fetched twice.
    await Promise.all([control, module.then((it) => it?.blob())]);
    await new Promise(() => location.reload());
  }
  const opening = openServed(site, { publicKey, storage, hints }, script, control, module);
  try {
    // Without a service worker, there is no need to wait for the release.
    const [[game, refusal]] = await Promise.all([opening, control]);
    if (!game.hasServiceWorker) throw refusal;
    const bytes = await readPage(game, page);
    keepServiceWorker(script);
    Object.assign(globalThis, { baler: game });
    return bytes;
  } catch (error) {
    opening.then(([game]) => game.close(), () => undefined);
    throw error;
  }
};

async function readPage(game: Game, page: string): Promise<Uint8Array> {
  const isTracing = new URLSearchParams(location.search).has("baler-trace");
  if (isTracing) {
    game.trace("/.baler/trace");
    game.mark(START);
  }
  // What loads with a page has the page's name as its label. Those bundles are wanted whole, and not file by file.
  const names = await Promise.all([game.labelled(page), isTracing ? [] : game.labelled(START)]);
  game.preload(names.flat()).catch(() => undefined);
  const file = await game.file(page);
  if (!file) throw new Error(`the release has no \`${page}\``);
  return new Uint8Array(await file.blob.arrayBuffer());
}

/** A folder has one service worker. The game's own would replace Baler's, and then mix releases. */
function keepServiceWorker(script: URL): void {
  const container = navigator.serviceWorker;
  const register = container.register.bind(container);
  container.register = (url, options) => {
    const scope = options?.scope ? new URL(options.scope, document.baseURI) : new URL(".", new URL(url, document.baseURI));
    return scope.href === new URL(".", script).href ? container.ready : register(url, options);
  };
}

Object.assign(document.currentScript as object, { gives: boot });
