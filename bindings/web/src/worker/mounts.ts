// Opens and updates the builds that are mounted.

import { BalerError } from "../error.js";
import type { Origin, Update } from "../protocol.js";
import { folderName } from "../storage.js";
import { Store } from "./store.js";
import type { TaskOptions, Wasm } from "./wasm.js";

export async function mount(wasm: Wasm, number: number, origin: Origin, signal: AbortSignal): Promise<{ isFresh: boolean; isStored: boolean }> {
  const { url, kind, keys, contentKeys, channel, gameVersion, priority } = origin;
  const store = new Store(folderName(origin));
  const lines = (texts: string[]): string => texts.map((text) => `${text.trim()}\n`).join("");
  wasm.now(["add", number, priority, url, lines(contentKeys), kind, lines(keys), channel, gameVersion]);
  wasm.stores.set(String(number), store);
  await store.refresh();
  // A plain build has no `update` in its life, so it is opened from storage only when the network fails.
  if (kind === "site" && tryToOpen(wasm, number, true)) return { isFresh: false, isStored: store.isStored };
  const { status } = await update(wasm, number, { signal });
  if (status === "needs-newer-game" && !tryToOpen(wasm, number)) {
    throw new BalerError("NeedsNewerGame", "the channel's release needs a higher `gameVersion`");
  }
  return { isFresh: status !== "offline", isStored: store.isStored };
}

export async function update(wasm: Wasm, number: number, options: TaskOptions): Promise<Update> {
  const store = wasm.stores.get(String(number));
  if (!store) throw new BalerError("Cancelled", "it has been unmounted");
  return new Promise((resolve, reject) => {
    const work = async (): Promise<void> => {
      await store.refresh();
      await updateAlone(wasm, number, options).then(resolve, reject);
      // The game goes on at once, but the next tab must find all of it stored.
      await store.flush();
    };
    // Tabs take turns. A page that is not served securely has no locks, and no storage to share either.
    (navigator.locks?.request(`baler ${store.name}`, { signal: options.signal }, work) ?? work()).catch(reject);
  });
}

async function updateAlone(wasm: Wasm, number: number, options: TaskOptions): Promise<Update> {
  let outcome: string | undefined;
  let changes: string[] | undefined;
  try {
    [outcome] = await wasm.run(["update", number], options);
    changes = outcome ? [] : wasm.now(["open", number]);
  } catch (error) {
    changes = error instanceof BalerError && error.kind === "Unreachable" ? tryToOpen(wasm, number) : undefined;
    if (!changes) throw error;
    outcome = "offline";
  }
  const [added, removed, changed, dependents] = [..."arcd"].map((how) => changes.filter((it) => it[0] === how).map((it) => it.slice(1)));
  return { status: (outcome as Update["status"]) ?? (changes.length > 0 ? "updated" : "up-to-date"), added, removed, changed, dependents };
}

function tryToOpen(wasm: Wasm, number: number, mayUpdate = false): string[] | undefined {
  try {
    return wasm.now(["open", number]);
  } catch (error) {
    // Being offline must not hide a missing key.
    if (error instanceof BalerError && error.kind === "ContentKey" && !mayUpdate) throw error;
    return undefined;
  }
}
