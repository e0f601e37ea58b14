// Opens and updates the builds that are mounted.

import { BalerError } from "../error.js";
import type { Abandoned, Check, Origin, ReleaseInfo, Update } from "../protocol.js";
import { folderName } from "../storage.js";
import { Store } from "./store.js";
import { begin, step, storeOf } from "./trials.js";
import type { TaskOptions, Wasm } from "./wasm.js";

export async function mount(wasm: Wasm, number: number, origin: Origin, signal: AbortSignal): Promise<{ isFresh: boolean; isStored: boolean }> {
  const { url, kind, keys, contentKeys, channel, gameVersion, game, target, priority } = origin;
  const store = new Store(folderName(origin));
  const lines = (texts: string[]): string => texts.map((text) => `${text.trim()}\n`).join("");
  wasm.now(["add", number, priority, url, lines(contentKeys), kind, lines(keys), channel, gameVersion, game, target]);
  wasm.stores.set(String(number), store);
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

export function installed(wasm: Wasm, number: number): ReleaseInfo | undefined {
  return releaseOf(wasm.now(["installed", number]));
}

export async function abandoned(wasm: Wasm, number: number): Promise<Abandoned | undefined> {
  const [reason, ...fields] = await step(wasm, number, "abandoned");
  const release = releaseOf(fields);
  return release && { release, reason };
}

export function check(wasm: Wasm, number: number, signal: AbortSignal): Promise<Check> {
  // A check may store this browser's place in staged rollouts, which all tabs must agree on.
  return inTurn(wasm, number, signal, async () => {
    try {
      const [status, ...release] = await wasm.run(["check", number], { signal });
      return { status: status as Check["status"], release: releaseOf(release) };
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
  let outcome: string;
  let release: string[] = [];
  let changes: string[] | undefined;
  try {
    [outcome, ...release] = await wasm.run(["update", number], options);
    changes = outcome === "needs-newer-game" ? [] : wasm.now(["open", number]);
  } catch (error) {
    changes = isOffline(error) ? tryToOpen(wasm, number) : undefined;
    if (!changes) throw error;
    outcome = "offline";
  }
  const [added, removed, changed, dependents] = [..."arcd"].map((how) => changes.filter((it) => it[0] === how).map((it) => it.slice(1)));
  const status = outcome === "up-to-date" && changes.length > 0 ? "updated" : (outcome as Update["status"]);
  return { status, release: releaseOf(release), added, removed, changed, dependents };
}

/** Reads what `describe` in `commands.rs` writes. */
function releaseOf([sequence, name, commit, game, target, ...notes]: string[]): ReleaseInfo | undefined {
  return sequence ? { sequence: Number(sequence), name, notes: notes.join("\0"), commit, game, target } : undefined;
}

function isOffline(error: unknown): boolean {
  return error instanceof BalerError && error.kind === "Unreachable";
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
