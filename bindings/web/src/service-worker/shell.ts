// Keeps the page's own files, which no release has, so that it starts whatever the host does.

import { cacheName } from "../serving.js";

declare const self: ServiceWorkerGlobalScope;

/** The host has so many milliseconds to answer for a file that is kept. */
const PATIENCE = 1500;
/** After the host has failed to give a page, it is not asked for that page's files for so long. */
const DOWN_TIME = 10_000;
/** A file goes when it has not been fetched for so long, as happens to a script with a hash in its name. */
const LIFETIME = 30 * 24 * 3600_000;
/** `baler web` names the package's folder by its content. */
const IMMUTABLE = /\/baler\/[0-9a-f]{16}\/[^/]+$/;

let downUntil = 0;

/** A page makes the cache if it wants to start offline. */
export async function existingCache(): Promise<Cache | undefined> {
  const name = cacheName(self.registration.scope);
  return (await caches.has(name)) ? caches.open(name) : undefined;
}

/** Stores the files that a page loaded before it was served. They come from the browser's cache where they can. */
export async function keep(urls: string[] = []): Promise<void> {
  const cache = urls.length > 0 && (await existingCache());
  if (!cache) return;
  await Promise.allSettled(urls.map(async (url) => {
    if (await cache.match(url, { ignoreVary: true })) return;
    const get = (mode: RequestMode): Promise<Response> => fetch(url, { cache: "force-cache", mode });
    const response = await get("cors").catch(() => get("no-cors"));
    if (isWhole(response)) await cache.put(url, response);
  }));
  const dateOf = async (url: string): Promise<number> => Date.parse((await cache.match(url, { ignoreVary: true }))?.headers.get("date") ?? "");
  const oldest = (await dateOf(urls[0])) - LIFETIME;
  for (const { url } of await cache.keys()) if (!urls.includes(url) && (await dateOf(url)) < oldest) await cache.delete(url, { ignoreVary: true });
}

/** The host's reply or, if that is late or wrong, the copy that was kept. A file without a copy gets one if it `isKept`. */
export async function fromHost(event: FetchEvent, isKept: boolean): Promise<Response> {
  const { request } = event;
  const isPage = request.mode === "navigate";
  const url = request.url.split(isPage ? /[?#]/ : "#")[0];
  const cache = request.method === "GET" && !request.headers.has("range") ? await existingCache().catch(() => undefined) : undefined;
  const copy = await cache?.match(url, { ignoreVary: true });
  if (isPage) downUntil = 0;
  if (copy && (IMMUTABLE.test(url) || Date.now() < downUntil)) return copy;

  // Some hosts answer with their front page for every file that they lack.
  const isRight = (response: Response): boolean => isWhole(response) && (isPage || isHtml(response) === (copy !== undefined && isHtml(copy)));
  // A page from the browser's cache would run its old code on the newest release.
  const fetched = fetch(request, isPage ? { cache: "no-cache" } : undefined).then((response) => {
    if (cache && (copy || isKept) && isRight(response)) event.waitUntil(cache.put(url, response.clone()).catch(() => undefined));
    return response;
  });
  if (!copy) return fetched;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE));
  const response = await Promise.race([fetched.catch(() => undefined), late]);
  if (response && (isRight(response) || response.type === "opaqueredirect")) return response;
  if (isPage) downUntil = Date.now() + DOWN_TIME;
  return copy;
}

function isWhole(response: Response): boolean {
  return response.status === 200 || response.type === "opaque";
}

function isHtml(response: Response): boolean {
  return /html/.test(response.headers.get("content-type") ?? "");
}
