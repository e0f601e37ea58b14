// PixiJS 8: `useBaler(Assets, game)`.

import type { Game } from "../baler.js";
import { loadUrl } from "./names.js";

/** The parts of PixiJS's `Assets` that are used. */
interface Assets {
  loader: { parsers: { load?: (url: string, ...rest: never[]) => Promise<unknown> }[] };
}

/** Makes `Assets.load` read from `game`. Each file is released once PixiJS has decoded it. */
export function useBaler(assets: Assets, game: Game): void {
  // Its images are fetched in workers, which a `blob:` URL reaches and a replaced `fetch` does not.
  for (const parser of assets.loader.parsers) {
    const load = parser.load?.bind(parser);
    if (!load) continue;
    parser.load = async (url, ...rest) => {
      const handle = await loadUrl(game, url);
      return load(handle?.url() ?? url, ...rest).finally(() => handle?.release());
    };
  }
}
