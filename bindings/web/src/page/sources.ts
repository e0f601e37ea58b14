// Says which of the page's URLs a game answers, where no service worker does.

import type { AssetFile, Game } from "../baler.js";
import { nameIn } from "../names.js";

/** Gives the content of an asset's name, or nothing if the URL should be fetched as usual. */
export type Source = (name: string, isImage: boolean) => Promise<Blob | undefined>;

const claims = new Map<string, Source>();
let everything: { folder: string; source: Source } | undefined;

export function absolute(url: string | URL): string {
  try {
    return new URL(url, document.baseURI).href;
  } catch {
    return "";
  }
}

/** The asset's name that an engine's URL stands for: its path from the page's folder. */
export function nameOf(url: string): string | undefined {
  return nameIn(absolute("."), absolute(url));
}

/** Has `source` answer the requests for one URL. */
export function claim(url: string, source: Source): void {
  if (nameOf(url)) claims.set(absolute(url), source);
}

/** Has `source` answer the requests for all that lies in a folder. */
export function claimFolder(folder: string, source: Source): void {
  everything = { folder, source };
}

/** Starts to get a URL's content, if it has been claimed. */
export function contentOf(url: string | URL, isImage = false): Promise<Blob | undefined> | undefined {
  const href = absolute(url);
  const [source, name] = claims.has(href) ? [claims.get(href), nameOf(href)] : [everything?.source, everything && nameIn(everything.folder, href)];
  return name ? source?.(name, isImage) : undefined;
}

/** A game's files. An image comes in a format that the browser decodes, if need be through `decode`. */
export function filesOf(game: Game, decode: (file: AssetFile) => Promise<Blob> = refuse): Source {
  return async (name, isImage) => {
    const file = await game.file(name, { isImage });
    return isImage && file?.format === "ktx2" && !/\.ktx2$/i.test(name) ? decode(file) : file?.blob;
  };
}

async function refuse({ path }: AssetFile): Promise<never> {
  throw new Error(`\`${path}\` is cooked to KTX2, which a browser cannot decode as an image; cook it to WebP, or give it such a variant`);
}
