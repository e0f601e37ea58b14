// Starts the worker and compiles the module, whatever origin they come from.

import { MODULE, WORKER } from "./package-files.js";

/** Milliseconds before each further try. */
const PAUSES = [250, 500, 1000];

/** `first` is a try that has been started already. */
async function fetchPatiently(url: URL, first?: Promise<Response | undefined>): Promise<Response> {
  for (let tries = 0; ; tries++) {
    const response = (tries === 0 && (await first)) || (await fetch(url).catch((error: Error) => error));
    if (response instanceof Response && response.ok) return response;
    if (tries === PAUSES.length) throw response instanceof Response ? new Error(`the server answered ${response.status}`) : response;
    await new Promise((resolve) => setTimeout(resolve, PAUSES[tries]));
  }
}

/** `onResponse` may clone the module's file, to keep it. */
export async function compileModule(onResponse?: (response: Response) => void, first?: Promise<Response | undefined>): Promise<WebAssembly.Module> {
  const response = await fetchPatiently(MODULE(), first);
  onResponse?.(response);
  // A host may not know the type of a `.wasm`, which `compileStreaming` insists on.
  return WebAssembly.compileStreaming(new Response(response.body, { headers: { "content-type": "application/wasm" } }));
}

export async function startWorker(): Promise<Worker> {
  const url = WORKER();
  const direct = url.origin === origin && origin !== "null" && (await greeted(url).catch(() => undefined));
  if (direct) return direct;
  // A worker's script must be of the page's origin, so one from a CDN runs as a copy.
  const copy = URL.createObjectURL(new Blob([await (await fetchPatiently(url)).text()], { type: "text/javascript" }));
  return greeted(copy).finally(() => URL.revokeObjectURL(copy));
}

/** The worker's first message says that it runs. */
function greeted(url: string | URL): Promise<Worker> {
  return new Promise((resolve, reject) => {
    const worker = new Worker(url);
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => reject(new Error(event.message ?? "it did not load"));
  });
}
