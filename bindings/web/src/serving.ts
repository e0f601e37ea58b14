// What the service worker and the tabs that it serves agree on.
//
// The service worker has no release of its own. It passes each request to the worker of the tab that made it, so a tab
// never sees two releases, and the browser may stop the service worker at any time. A new service worker takes over
// running tabs, so nothing here may change in a way that an older tab would not understand.

/** A tab holds such a lock for itself and for each worker or frame that it starts. It ends with the tab. */
export const LOCK_PREFIX = "baler serves ";

/** `client` is a client's id, or the URL of a `blob:` worker. `tab` is the id of the tab. */
export function lockName(client: string, tab: string): string {
  return `${LOCK_PREFIX}${client} ${tab}`;
}

/** The `BroadcastChannel` on which a tab's worker answers. */
export function channelName(tab: string): string {
  return `baler tab ${tab}`;
}

/** The cache that holds the files of the pages in a scope. */
export function cacheName(scope: string): string {
  return `baler ${scope}`;
}

export interface Question {
  id: string;
  name: string;
  isImage: boolean;
  /** The id of the worker or frame that the file starts, which then belongs to the tab. */
  child: string;
  /** Where a video or audio element wants to read. It will take less than the whole file. */
  from?: number;
}

/** With neither `blob` nor `hasFailed`, the release has no such file. */
export interface Answer {
  id: string;
  blob?: Blob;
  /** The file's length, if `blob` is a part that starts at `from`. */
  total?: number;
  hasFailed?: boolean;
  /** The tab's `crossOriginIsolated`. */
  isIsolated: boolean;
}

/** From a page: URLs to keep for starting offline. The reply is the page's id, once the service worker controls it. */
export interface Greeting {
  keep?: string[];
}

/** To a launcher that was served from the cache: the host has another page now. */
export const STALE = "baler stale";

/** Takes a lock for as long as this page or worker lives. */
export function hold(name: string): Promise<void> {
  return new Promise((resolve, reject) => {
    navigator.locks.request(name, { mode: "shared" }, () => new Promise(() => resolve())).catch(reject);
  });
}
