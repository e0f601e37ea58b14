// Requests, with a limit on how long one may stall.

import type { SiteRequest } from "../protocol.js";
import { type Held, piecesOf } from "./excerpts.js";

const TIMEOUT = 20_000;
/** A usual line carries about so many bytes in a round trip. */
const ROUND_TRIP = 128 << 10;
/** It starts the message of a request that the browser withheld. */
export const CORS = "CORS:";
/** These are named by their content. */
const IMMUTABLE = /\/(bundles|manifests|catalogues|patches)\/[^/]+$/;

/** Files that were asked for while the module was on its way. Each answers one request. */
const early = new Map<string, { response: Promise<Response | undefined>; give?: (response?: Response) => void }>();
/** The origins that garble ranges, as one does that compresses every reply. */
const garbling = new Set<string>();

export function expectEarly(url: string): void {
  // Whoever waits for an earlier fetch of it goes on alone.
  early.get(url)?.give?.();
  let give: ((response?: Response) => void) | undefined;
  early.set(url, { response: new Promise((resolve) => (give = resolve)), give });
}

export function giveEarly(url: string, bytes?: ArrayBuffer): void {
  const entry = early.get(url);
  entry?.give?.(bytes && new Response(bytes));
  // An answer that has lain here for long may no longer be the newest.
  if (!IMMUTABLE.test(url)) setTimeout(() => early.get(url) === entry && early.delete(url), 5000);
}

export function fetchAhead([urls, ...later]: string[][], turn: Promise<unknown> = Promise.resolve()): void {
  const responses = urls.map((url) => {
    const response = turn.then(() => fetch(url, { cache: "no-store" })).then((it) => (it.ok ? it : undefined), () => undefined);
    early.set(url, { response });
    return response;
  });
  if (later[0]?.length) fetchAhead(later, Promise.allSettled(responses.map(async (it) => nearlyHere((await it)?.clone()))));
}

/** Waits until so little is left of a body that it will have ended when a new request is answered. */
async function nearlyHere(response?: Response): Promise<void> {
  const reader = response?.body?.getReader();
  for (let left = Number(response?.headers.get("content-length")); left > ROUND_TRIP; ) left -= (await reader?.read())?.value?.length ?? left;
  void reader?.cancel();
}

/** The wait that a server asks for, in seconds, or nothing. */
export function retryAfter({ headers }: Response): string {
  const header = headers.get("retry-after") ?? "";
  return /^\d*$/.test(header) ? header : String(Math.max(0, Math.ceil((Date.parse(header) - Date.now()) / 1000)));
}

export interface Manner {
  priority: number;
  /** Baler stores the file, so the browser's cache need not. */
  isKept: boolean;
  /** What is here of the file. Each range that arrives is added. */
  held?: Held;
  authorize?: (url: string, wasRefused: boolean) => Promise<SiteRequest>;
}

/** A reply's body. */
interface Body {
  reader?: ReadableStreamDefaultReader<Uint8Array>;
  /** For a range, how many bytes are still due, and where it ends. */
  due?: number;
  end: number;
}

export class Download {
  readonly #abort = new AbortController();
  readonly #origin: string;
  /** What is left to read, in order. */
  #parts: (Body | Uint8Array)[] = [];

  constructor(readonly url: string, readonly manner: Manner) {
    this.#origin = new URL(url).origin;
  }

  /** It fetches only what is not held. */
  async start(range?: string): Promise<Response> {
    const [entry, { held }] = [early.get(this.url), this.manner];
    const ready = entry && (await this.#inTime(entry.response));
    if (early.get(this.url) === entry) early.delete(this.url);
    this.#parts = ready ? [{ reader: ready.body?.getReader(), end: 0 }] : [];
    if (ready) return ready;
    for (const piece of held?.length ? piecesOf(held, range) : [range]) {
      const [response, body] = piece instanceof Uint8Array ? [undefined, piece] : await this.#request(piece);
      this.#parts.push(body);
      if (!response || response.status === 206) continue;
      this.#parts = [body];
      return response;
    }
    return new Response(null, { status: range ? 206 : 200 });
  }

  /** It is empty at the end. */
  async next(): Promise<Uint8Array> {
    const [part] = this.#parts;
    if (!part) return new Uint8Array();
    const bytes = part instanceof Uint8Array ? part : await this.#read(part);
    if (!bytes || bytes === part) this.#parts.shift();
    return bytes?.length ? bytes : this.next();
  }

  hangUp(): void {
    this.#abort.abort();
    for (const part of this.#parts) if (!(part instanceof Uint8Array)) part.reader?.cancel().catch(() => undefined);
  }

  /** A page cannot see another origin's `Content-Encoding`, so a garbled range shows only in its body. */
  async #read(body: Body): Promise<Uint8Array | undefined> {
    try {
      const bytes = body.reader && (await this.#inTime(body.reader.read())).value;
      if (bytes && body.due) this.manner.held?.push([body.end - body.due, bytes]);
      if (body.due !== undefined && (bytes ? (body.due -= bytes.length) < 0 : body.due > 0)) throw new Error("the server did not give the range that was asked for");
      return bytes;
    } catch (error) {
      if (body.due !== undefined && !this.#abort.signal.aborted) garbling.add(this.#origin);
      throw error;
    }
  }

  async #request(wanted?: string, wasRefused = false): Promise<[Response, Body]> {
    const { priority, isKept, authorize } = this.manner;
    const range = garbling.has(this.#origin) ? undefined : wanted;
    const { url, headers, credentials } = (await authorize?.(this.url, wasRefused)) ?? { url: this.url };
    const request: RequestInit = {
      cache: !IMMUTABLE.test(new URL(this.url).pathname) ? "no-cache" : isKept ? "no-store" : "default",
      headers: { ...headers, ...(range && { range }) },
      credentials,
      priority: priority > 0 ? "high" : priority < 0 ? "low" : "auto",
      signal: this.#abort.signal,
    };
    const response = await this.#inTime(fetch(url, request).catch((error) => (range ? undefined : this.#explain(url, error))));
    if (authorize && !wasRefused && [401, 403].includes(response?.status ?? 0)) return this.#request(wanted, true);
    // A browser fails a range of a compressed file as it fails a request that gets no answer.
    if (!response || (range && (response.status === 416 || (response.status === 206 && /gzip|br|zstd/.test(response.headers.get("content-encoding") ?? ""))))) {
      response?.body?.cancel().catch(() => undefined);
      const whole = await this.#request();
      garbling.add(this.#origin);
      return whole;
    }
    const [, first, last] = (response.status === 206 && range?.match(/(\d+)-(\d+)/)) || [];
    return [response, { reader: response.body?.getReader(), due: last ? Number(last) - Number(first) + 1 : undefined, end: Number(last) + 1 }];
  }

  async #inTime<T>(work: Promise<T>): Promise<T> {
    let timer: number | undefined;
    const late = new Promise<never>((_, reject) => (timer = setTimeout(() => (reject(new Error("the server did not answer in time")), this.hangUp()), TIMEOUT)));
    return Promise.race([work, late]).finally(() => clearTimeout(timer));
  }

  /** A browser gives one error for a server that is down and for one that does not allow this page. */
  async #explain(url: string, error: unknown): Promise<never> {
    const probe: RequestInit = { method: "HEAD", mode: "no-cors", cache: "no-store", signal: this.#abort.signal };
    const answers = new URL(url).origin !== origin && (await fetch(url, probe).catch(() => undefined));
    throw answers ? new Error(`${CORS} the server must send \`Access-Control-Allow-Origin: ${origin}\``) : error;
  }
}
