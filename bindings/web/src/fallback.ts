// For `intercept` where the browser allows no service worker. Only such a page downloads this.

import type { Game } from "./baler.js";
import { wrapRequests } from "./page/requests.js";
import { claimFolder, filesOf } from "./page/sources.js";

export function answerInPage(game: Game, folder: string): void {
  wrapRequests();
  claimFolder(folder, filesOf(game));
}
