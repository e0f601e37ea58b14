// The script in a page that `baler web` has written. A host sends that page again with each release, so it does little.
// It has `boot.ts` open the release, and then becomes that release's own page. If that fails, it becomes the plain page.

import type { Boot, Settings } from "./boot.js";
import { STALE } from "./serving.js";

/** `bundler/src/export/web/page.rs` writes these. */
declare const settings: Settings, hints: string[][];

/** A link to the plain page, which shows if the host forbids this script. */
const link = document.getElementById("baler-plain") as HTMLElement;

/** A sandboxed frame can run a script, but fetch nothing. After a module, the game's page could have no import map. */
function load<T>(src: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src, gives: undefined as T | undefined });
    script.onload = script.onerror = () => (script.gives ? resolve(script.gives) : reject(new Error(`${src} did not load`)));
    document.head.append(script);
  });
}

async function openRelease(): Promise<Uint8Array> {
  if (origin === "null") throw new Error("the frame is sandboxed");
  navigator.serviceWorker.addEventListener("message", ({ data }) => data === STALE && location.reload());
  const [boot, module] = [load<Boot>(`${settings.package}boot.js`), fetch(`${settings.package}baler.wasm`).catch(() => undefined)];
  // The browser takes a while to open its storage for the first time.
  navigator.storage.getDirectory().catch(() => undefined);
  return (await boot)(settings, hints, module);
}

/** The page keeps its address, from which a game may make its URLs. */
function openPlain(folder: URL): Promise<Uint8Array> {
  return load<string>(`${folder}${settings.plain}.js`).then(
    (page) => Uint8Array.from(page, (byte) => byte.charCodeAt(0)),
    // Some hosts give the front page for every address below it.
    (error) => (folder.pathname === "/" ? Promise.reject(error) : openPlain(new URL("..", folder))),
  );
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

link.hidden = true;
openRelease()
  .catch((why) => (console.warn("Baler starts the game from plain files:", why), openPlain(new URL(".", location.href))))
  .then(become, () => (link.hidden = false));
