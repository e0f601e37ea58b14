// The worker, where all fetching, decoding and hashing happens.

import { BalerError } from "../error.js";
import type { Calls, FromWorker, News, SiteRequest, ToWorker } from "../protocol.js";
import { Files } from "./files.js";
import { Loading } from "./loading.js";
import { check, mount, update } from "./mounts.js";
import { expectEarly, fetchAhead, giveEarly } from "./network.js";
import { rescue } from "./rescue.js";
import { serve } from "./serve.js";
import { confirm, record, storeOf } from "./trials.js";
import { Wasm } from "./wasm.js";

type Handlers = { [Name in keyof Calls]: (...values: Parameters<Calls[Name]>) => ReturnType<Calls[Name]> | Promise<ReturnType<Calls[Name]>> };

let begin: (loading: Loading) => void;
const started = new Promise<Loading>((resolve) => (begin = resolve));
const files = started.then((loading) => new Files(loading));
const running = new Map<number, AbortController>();

/** The requests that wait for the page's `authorize`, by their tickets. */
const unauthorized = new Map<number, (request: SiteRequest | string) => void>();
let tickets = 0;

async function authorize(mount: number, url: string, wasRefused: boolean): Promise<SiteRequest> {
  const ticket = tickets++;
  send({ notice: { authorize: { ticket, mount, url, wasRefused } } });
  const answer = await new Promise<SiteRequest | string>((resolve) => unauthorized.set(ticket, resolve));
  unauthorized.delete(ticket);
  if (typeof answer === "string") throw new Error(answer);
  return answer;
}

function send(message: FromWorker, transfer: ArrayBuffer[] = []): void {
  postMessage(message, transfer);
}

function handlers(signal: AbortSignal, tell: (news: News) => void): Handlers {
  return {
    start: (module) => begin(new Loading(new Wasm(module, authorize), rescue)),
    expectEarly,
    giveEarly,
    fetchAhead,
    authorized: (ticket, request) => unauthorized.get(ticket)?.(request),
    mount: async (number, origin) => mount((await started).wasm, number, origin, signal),
    unmount: async (mount) => (await started).wasm.now("remove", { mount }),
    installed: async (mount) => (await started).wasm.now("installed", { mount }),
    check: async (number) => check((await started).wasm, number, signal),
    update: async (number) => update((await started).wasm, number, { signal, onProgress: (progress) => tell({ progress }) }),
    confirm: async (number) => confirm((await started).wasm, number),
    abandon: async (mount, reason) => (await record((await started).wasm, "abandon", { mount, reason })) ?? false,
    abandoned: async (mount) => record((await started).wasm, "abandoned", { mount }),
    retry: async (mount) => record((await started).wasm, "retry", { mount }),
    setVariants: async (preferences) => (await files).setVariants(preferences),
    find: async (how, name) => (await started).wasm.now(how, { name }),
    plan: async (names, follows) => (await started).plan(names, follows),
    read: async (plan, places, priority) => (await started).read(plan, places, priority, signal, tell),
    piece: async (plan) => (await started).piece(plan, signal),
    forget: async (plan) => (await started).forget(plan),
    file: async (name, isImage) => (await files).get(name, isImage),
    preload: async (names) => (await started).preload(names, signal),
    pin: async (mount) => storeOf((await started).wasm, mount).pin(),
    serve: async (tab) => serve(await files, tab, (notice) => send({ notice })),
  };
}

onmessage = async ({ data }: MessageEvent<ToWorker>): Promise<void> => {
  const { id } = data;
  if (data.call === "abort") return running.get(id)?.abort();
  const abort = new AbortController();
  running.set(id, abort);
  const tell = (news: News): void => send({ id, news }, news.assets?.map(([, bytes]) => bytes.buffer));
  try {
    const handler = handlers(abort.signal, tell)[data.call] as (...values: unknown[]) => unknown;
    const result = await handler(...data.arguments);
    send({ id, result }, result instanceof Uint8Array ? [result.buffer as ArrayBuffer] : []);
  } catch (error) {
    send({ id, kind: error instanceof BalerError ? error.kind : "Io", message: error instanceof Error ? error.message : String(error) });
  } finally {
    running.delete(id);
  }
};

send({ notice: {} });
