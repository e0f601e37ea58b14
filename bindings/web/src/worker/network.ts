// Requests, with a limit on how long one may stall.

const TIMEOUT = 20_000;
/** It starts the message of a request that the browser withheld. */
export const CORS = "CORS:";

/** Files that the page fetches while the worker starts. Each answers one request. */
const early = new Map<string, { bytes: Promise<ArrayBuffer | undefined>; give: (bytes?: ArrayBuffer) => void }>();

export function expectEarly(url: string): void {
  // Whoever waits for an earlier fetch of it goes on alone.
  early.get(url)?.give();
  let give: (bytes?: ArrayBuffer) => void = () => undefined;
  early.set(url, { bytes: new Promise((resolve) => (give = resolve)), give });
}

export function giveEarly(url: string, bytes?: ArrayBuffer): void {
  const entry = early.get(url);
  entry?.give(bytes);
  // An answer that has lain here for long may no longer be the newest.
  setTimeout(() => early.get(url) === entry && early.delete(url), 5000);
}

/** The wait that a server asks for, in seconds, or nothing. */
export function retryAfter({ headers }: Response): string {
  const header = headers.get("retry-after") ?? "";
  return /^\d*$/.test(header) ? header : String(Math.max(0, Math.ceil((Date.parse(header) - Date.now()) / 1000)));
}

export class Download {
  readonly #abort = new AbortController();
  #reader?: ReadableStreamDefaultReader<Uint8Array>;

  /** `isKept` says that Baler stores the file, so the browser's cache need not. */
  async start(url: string, range: string | undefined, priority: number, isKept: boolean): Promise<Response> {
    const entry = early.get(url);
    const bytes = await entry?.bytes;
    if (early.get(url) === entry) early.delete(url);
    const request: RequestInit = {
      cache: !/\/(bundles|manifests|catalogues|patches)\/[^/]+$/.test(new URL(url).pathname) ? "no-cache" : isKept ? "no-store" : "default",
      headers: range ? { range } : {},
      priority: priority > 0 ? "high" : priority < 0 ? "low" : "auto",
      signal: this.#abort.signal,
    };
    const response = bytes ? new Response(bytes) : await this.#inTime(fetch(url, request).catch((error) => this.#explain(url, error)));
    this.#reader = response.body?.getReader();
    return response;
  }

  /** It is empty at the end. */
  async next(): Promise<Uint8Array> {
    const piece = this.#reader && (await this.#inTime(this.#reader.read()));
    return piece?.value?.length === 0 ? this.next() : (piece?.value ?? new Uint8Array());
  }

  hangUp(): void {
    this.#abort.abort();
  }

  async #inTime<T>(work: Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.#abort.abort(new Error("the server did not answer in time")), TIMEOUT);
    return work.finally(() => clearTimeout(timer));
  }

  /** A browser gives one error for a server that is down and for one that does not allow this page. */
  async #explain(url: string, error: unknown): Promise<never> {
    const probe: RequestInit = { method: "HEAD", mode: "no-cors", cache: "no-store", signal: this.#abort.signal };
    const answers = new URL(url).origin !== location.origin && (await fetch(url, probe).catch(() => undefined));
    throw answers ? new Error(`${CORS} the server must send \`Access-Control-Allow-Origin: ${location.origin}\``) : error;
  }
}
