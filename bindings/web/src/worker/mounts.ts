// Opens and updates the builds that are mounted.

import { BalerError } from "../error.js";
import type { Changes, Check, Origin, Update } from "../protocol.js";
import { folderName } from "../storage.js";
import { Store } from "./store.js";
import { begin, storeOf } from "./trials.js";
import type { TaskOptions, Wasm } from "./wasm.js";

export async function mount(wasm: Wasm, number: number, origin: Origin, signal: AbortSignal): Promise<{ isFresh: boolean; isStored: boolean }> {
  const [{ kind, url }, store] = [origin, new Store(folderName(origin))];
  const where = kind === "file" ? splitOffFile(url) : { url };
  wasm.now("add", { ...origin, ...where, mount: number, isSite: kind === "site" });
  wasm.stores.set(number, store);
  await store.refresh();
  // After a failed start, the game may never get as far as its own `update`.
  const hasFailed = kind === "site" && origin.onTrial && (await begin(wasm, number)) > 0;
  if (hasFailed) await update(wasm, number, { signal }).catch(() => signal.throwIfAborted());
  // A plain build has no `update` in its life, so it is opened from storage only when the network fails.
  if (kind === "site" && tryToOpen(wasm, number, true)) return { isFresh: false, isStored: store.isStored };
  const { status } = await update(wasm, number, { signal });
  if (status === "needs-newer-game" && !tryToOpen(wasm, number)) {
    throw new BalerError("NeedsNewerGame", "the channel's release needs a higher `gameVersion`");
  }
  return { isFresh: status !== "offline", isStored: store.isStored };
}

function splitOffFile(href: string): { url: string; singleFile?: string } {
  const url = new URL(href);
  const singleFile = url.pathname.split("/").pop();
  url.pathname = url.pathname.replace(/[^/]*$/, "");
  return { url: url.href, singleFile };
}

export function check(wasm: Wasm, number: number, signal: AbortSignal): Promise<Check> {
  // A check may store this browser's place in staged rollouts, which all tabs must agree on.
  return inTurn(wasm, number, signal, async () => {
    try {
      return await wasm.run("check", { mount: number }, { signal });
    } catch (error) {
      if (isOffline(error)) return { status: "offline" };
      throw error;
    }
  });
}

export function update(wasm: Wasm, number: number, options: TaskOptions): Promise<Update> {
  return inTurn(wasm, number, options.signal, () => updateAlone(wasm, number, options));
}

/** Runs `task` while no other tab changes the mount's files. */
async function inTurn<T>(wasm: Wasm, number: number, signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
  const store = storeOf(wasm, number);
  return new Promise((resolve, reject) => {
    const work = async (): Promise<void> => {
      await store.refresh();
      await task().then(resolve, reject);
      // The game goes on at once, but the next tab must find all of it stored.
      await store.flush();
    };
    // Tabs take turns. A page that is not served securely has no locks, and no storage to share either.
    (navigator.locks?.request(`baler ${store.name}`, { signal }, work) ?? work()).catch(reject);
  });
}

async function updateAlone(wasm: Wasm, number: number, options: TaskOptions): Promise<Update> {
  try {
    const { status, release } = await wasm.run("update", { mount: number }, options);
    if (status === "needs-newer-game") return { status, release, added: [], removed: [], changed: [], dependents: [] };
    const changes = wasm.now("open", { mount: number });
    const hasChanged = Object.values(changes).some((names) => names.length > 0);
    return { status: status === "abandoned" ? status : hasChanged ? "updated" : "up-to-date", release, ...changes };
  } catch (error) {
    const changes = isOffline(error) ? tryToOpen(wasm, number) : undefined;
    if (!changes) throw error;
    return { status: "offline", ...changes };
  }
}

function isOffline(error: unknown): boolean {
  return error instanceof BalerError && error.kind === "Unreachable";
}

function tryToOpen(wasm: Wasm, number: number, mayUpdate = false): Changes | undefined {
  try {
    return wasm.now("open", { mount: number });
  } catch (error) {
    // Being offline must not hide a missing key.
    if (error instanceof BalerError && error.kind === "ContentKey" && !mayUpdate) throw error;
    return undefined;
  }
}
