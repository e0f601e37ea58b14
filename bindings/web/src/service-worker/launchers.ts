// Serves the launchers that `baler web` writes. `bundler/src/export/web/page.rs` gives each its stamp.

import { STALE } from "../serving.js";
import { existingCache, fromHost } from "./shell.js";

declare const self: ServiceWorkerGlobalScope;

/** It changes with the package and the settings, but not with the release. Any other page has none. */
async function stampOf(page?: Response): Promise<string | undefined> {
  if (!/html/.test(page?.headers.get("content-type") ?? "")) return undefined;
  return (await page?.clone().text())?.match(/baler-stamp-[\w-]+/)?.[0];
}

/** A launcher opens the newest release by itself, so one that was kept need not wait for the host. */
export async function pageFromHost(event: FetchEvent): Promise<Response> {
  const url = event.request.url.split(/[?#]/)[0];
  const cache = event.request.method === "GET" ? await existingCache().catch(() => undefined) : undefined;
  const copy = await cache?.match(url, { ignoreVary: true });
  const fetched = fromHost(event, false);
  const stamp = await stampOf(copy);
  if (!copy || !stamp) return fetched.then(async (page) => withHeaders(page, await stampOf(page)));
  event.waitUntil(fetched.then(stampOf).then(async (newest) => {
    if (newest === stamp) return;
    // With the copy gone, the page cannot reload again and again.
    await cache?.delete(url, { ignoreVary: true });
    (await self.clients.get(event.resultingClientId))?.postMessage(STALE);
  }));
  return withHeaders(copy, stamp);
}

/** Adds the headers that threads need, if the game's own service worker would have. */
function withHeaders(page: Response, stamp?: string): Response {
  if (!stamp?.endsWith("isolates")) return page;
  const isolated = new Response(page.body, page);
  isolated.headers.set("cross-origin-opener-policy", "same-origin");
  // Safari knows only the stricter value.
  isolated.headers.set("cross-origin-embedder-policy", /Chrome|Firefox/.test(navigator.userAgent) ? "credentialless" : "require-corp");
  return isolated;
}
