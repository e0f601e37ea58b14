// The script of a page that `baler web` has written. It opens the release, and then becomes that release's own page.

import { takeControl } from "./control.js";
import type { Game } from "./game.js";
import { openServed } from "./intercept.js";

/** `bundler/src/export/web/page.rs` writes these. URLs start from the page. */
declare const settings: {
  /** The page's name in the release. */
  page: string;
  /** The original page, which runs on the host's plain files. */
  plain: string;
  site: string;
  serviceWorker: string;
  publicKey: string[];
  storage?: string;
  /** The site's files that a first visit is sure to need. */
  hints: string[];
};

/** The label of what a trace saw. */
const START = "start";
/** The id of a link to the plain page, which stays if the host forbids this script. */
const LINK = "baler-plain";

async function boot(): Promise<void> {
  const script = new URL(settings.serviceWorker, location.href);
  const control = takeControl(script);
  const opening = openServed(settings.site, { publicKey: settings.publicKey, storage: settings.storage, hints: settings.hints }, script, control);
  // Without a service worker, there is no need to wait for the release.
  const [[game, refusal]] = await Promise.all([opening, control]);
  if (!game.hasServiceWorker) throw refusal;
  if (new URLSearchParams(location.search).has("baler-trace")) {
    game.trace("/.baler/trace");
    game.mark(START);
  } else {
    game.preload(await game.labelled(START)).catch(() => undefined);
  }
  const html = await readPage(game);
  keepServiceWorker(script);
  Object.assign(globalThis, { baler: game });
  document.open();
  document.write(html);
  document.close();
}

async function readPage(game: Game): Promise<string> {
  const file = await game.file(settings.page);
  if (!file) throw new Error(`the release has no \`${settings.page}\``);
  const bytes = new Uint8Array(await file.blob.arrayBuffer());
  try {
    return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8", { fatal: true }).decode(bytes);
  } catch {
    // This page states the same encoding as the original.
    return new TextDecoder(document.characterSet).decode(bytes);
  }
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

document.getElementById(LINK)?.remove();
boot().catch((error) => {
  console.warn("Baler starts the game from plain files:", error);
  location.replace(settings.plain + location.search + location.hash);
});
