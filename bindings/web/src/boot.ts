// The script of a page that `baler web` has written. It opens the release, and then becomes that release's own page.

import { takeControl } from "./control.js";
import { openServed } from "./intercept.js";

/** `bundler/src/export/web/page.rs` writes these. URLs start from the page. */
declare const settings: {
  /** The page's name in the release. */
  page: string;
  /** The original page, which runs on the host's plain files. With `.js` after it, a script that holds its bytes. */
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
/** A link to the plain page, which shows if the host forbids this script. */
const link = document.getElementById("baler-plain") as HTMLElement;

let closeGame = (): void => undefined;

/** Gives the bytes of the release's page. */
async function boot(): Promise<Uint8Array> {
  if (origin === "null") throw new Error("the frame is sandboxed");
  const script = new URL(settings.serviceWorker, location.href);
  const control = takeControl(script);
  const opening = openServed(settings.site, { publicKey: settings.publicKey, storage: settings.storage, hints: settings.hints }, script, control);
  closeGame = () => void opening.then(([game]) => game.close(), () => undefined);
  // Without a service worker, there is no need to wait for the release.
  const [[game, refusal]] = await Promise.all([opening, control]);
  if (!game.hasServiceWorker) throw refusal;
  if (new URLSearchParams(location.search).has("baler-trace")) {
    game.trace("/.baler/trace");
    game.mark(START);
  } else {
    game.preload(await game.labelled(START)).catch(() => undefined);
  }
  const file = await game.file(settings.page);
  if (!file) throw new Error(`the release has no \`${settings.page}\``);
  const bytes = new Uint8Array(await file.blob.arrayBuffer());
  keepServiceWorker(script);
  Object.assign(globalThis, { baler: game });
  return bytes;
}

/** The page keeps its address, from which a game may make its URLs. A sandboxed frame can run a script, but fetch nothing. */
function startPlain(folder: URL): void {
  const script = Object.assign(document.createElement("script"), { src: `${folder}${settings.plain}.js`, page: "" });
  script.onload = script.onerror = () => {
    // Some hosts give the front page for every address below it.
    if (script.page) become(Uint8Array.from(script.page, (byte) => byte.charCodeAt(0)));
    else if (folder.pathname !== "/") startPlain(new URL("..", folder));
    else link.hidden = false;
  };
  document.head.append(script);
}

function become(page: Uint8Array): void {
  const html = decode(page);
  document.open();
  document.write(html);
  document.close();
}

function decode(bytes: Uint8Array): string {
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

link.hidden = true;
boot().then(become, (why) => {
  console.warn("Baler starts the game from plain files:", why);
  closeGame();
  startPlain(new URL(".", location.href));
});
