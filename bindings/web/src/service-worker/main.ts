// The service worker. `../serving.ts` says how it works with the tabs.

import { nameIn } from "../names.js";
import type { Greeting } from "../serving.js";
import { pageFromHost } from "./launchers.js";
import { fromHost, keep } from "./shell.js";
import { respond } from "./respond.js";
import { tabOf } from "./tabs.js";

declare const self: ServiceWorkerGlobalScope;

/** The updater fetches and stores these itself. */
const SITE_FILE = /(\/channels\/[^/]+\.release|\/(releases|catalogues|manifests|patches)\/[0-9a-f]{32}\.\w+|\.baler?)(\?|$)/;

self.oninstall = () => void self.skipWaiting();

self.onmessage = (event) => {
  // After a hard reload the page has no controller, although this worker is active.
  const greet = self.clients.claim().then(() => event.ports[0]?.postMessage((event.source as Client).id));
  event.waitUntil(greet.then(() => keep((event.data as Greeting).keep)));
};

self.onfetch = (event) => {
  const { url, method, destination } = event.request;
  const name = nameIn(self.registration.scope, url);
  const isCode = /script|style|worker/.test(destination) || /\.(wasm|js)$/.test(url);
  if (/^(GET|HEAD)$/.test(method) && (name !== undefined || isCode) && !SITE_FILE.test(url)) event.respondWith(answer(event, name, isCode));
};

async function answer(event: FetchEvent, name: string | undefined, isCode: boolean): Promise<Response> {
  const { request, resultingClientId: child } = event;
  const tab = await tabOf(event);
  if (tab && name !== undefined) {
    const from = /audio|video/.test(request.destination) ? Number(request.headers.get("range")?.match(/=(\d+)-/)?.[1]) : undefined;
    const answer = await tab.ask({ name: name.replace(/(^|\/)$/, "$1index.html"), isImage: request.destination === "image", child, from });
    // The host's own copy may be of another release.
    if (answer.hasFailed) return Response.error();
    const response = await respond(request, name, answer);
    if (response) return response;
  }
  if (request.mode === "navigate") return pageFromHost(event);
  return fromHost(event, tab !== undefined && (isCode || /font|image/.test(request.destination)));
}
