// PixiJS 8: `useBaler(Assets, game)`.

import type { Game } from "../baler.js";
import { wrapRequests } from "../page/requests.js";
import { claim, contentOf, filesOf } from "../page/sources.js";

/** The parts of PixiJS's `Assets` that are used. */
interface Assets {
  loader: { parsers: { name?: string; config?: object; load?: (url: string, ...rest: never[]) => Promise<unknown> }[] };
}

/** Makes `Assets.load` read from `game`. */
export function useBaler(assets: Assets, game: Game): void {
  wrapRequests();
  const files = filesOf(game);
  for (const parser of assets.loader.parsers) {
    const load = parser.load?.bind(parser);
    if (!load) continue;
    // These fetch in workers of their own, which only a `blob:` URL reaches.
    const usesWorker = /ktx2|basis/i.test(parser.name ?? "");
    parser.load = async (url, ...rest) => {
      if (parser.config && "preferWorkers" in parser.config) parser.config.preferWorkers = false;
      claim(url, (name) => files(name, !usesWorker));
      const blob = usesWorker && (await contentOf(url));
      if (!blob) return load(url, ...rest);
      const made = URL.createObjectURL(blob);
      // PixiJS reads a resolution such as `@2x` from the URL.
      return load(`${made}#${url}`, ...rest).finally(() => URL.revokeObjectURL(made));
    };
  }
}
