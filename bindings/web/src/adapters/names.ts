// What the adapters share.

import type { Game, Handle } from "../baler.js";

/** The asset's name that an engine's URL stands for: its path from the page's folder. */
export function nameOf(url: string): string | undefined {
  const [folder, whole] = [new URL(".", document.baseURI).href, URL.parse(url, document.baseURI)];
  if (!whole?.href.startsWith(folder)) return undefined;
  const path = whole.href.slice(folder.length).split(/[?#]/)[0];
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** `undefined` if the game has no such asset, so that the engine fetches the URL as it always did. */
export async function loadUrl(game: Game, url: string): Promise<Handle | undefined> {
  const name = nameOf(url);
  if (name === undefined) return undefined;
  return game.load(name).catch((error: { kind?: string; message: string }) => {
    // A bundle that the server lacks is `NotFound` too, and must not pass in silence.
    if (error.kind === "NotFound" && error.message.startsWith("asset ")) return undefined;
    throw error;
  });
}
