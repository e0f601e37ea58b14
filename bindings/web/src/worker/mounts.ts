// Opens and updates the builds that are mounted.

import { BalerError } from "../error.js";
import type { Changes, Check, Origin, Update } from "../protocol.js";
import { hold } from "../serving.js";
import { folderName } from "../storage.js";
import { Store } from "./store.js";
import { begin, storeOf } from "./trials.js";
import type { TaskOptions, Wasm } from "./wasm.js";

/** A game that has a release waits for a silent host for so many ticks. Long work in the worker counts as one tick. */
const [PATIENCE, TICK] = [8, 250];

const WORKER_ID = String(Math.random());

const unchanged = (): Changes => ({ added: [], removed: [], changed: [], dependents: [] });
/** Each worker holds this lock for as long as it runs a release from the store. */
const runningLock = (store: Store): string => `baler runs ${store.name}`;

export async function mount(wasm: Wasm, number: number, origin: Origin, signal: AbortSignal): Promise<{ isFresh: boolean; isStored: boolean }> {
  const store = new Store(origin, folderName(origin));
  wasm.add(number, store);
  await Promise.all([store.refresh(), hold(`${runningLock(store)} ${WORKER_ID}`).catch(() => undefined)]);
  // After a failed start, the game may never get as far as its own `update`.
  const hasFailed = origin.kind === "site" && origin.onTrial && (await begin(wasm, number)) > 0;
  const isOpen = tryToOpen(wasm, number, true) !== undefined;
  // A plain build has no `update` in its life, so it is opened from storage only when the network fails.
  if (isOpen && origin.kind === "site" && !hasFailed) return { isFresh: false, isStored: store.isStored };
  const { status } = await (isOpen ? update(wasm, number, { signal }) : install(wasm, number, { signal }, () => true)).catch((error) => {
    tryToOpen(wasm, number, error.kind !== "Unreachable");
    throw error;
  });
  if (status === "needs-newer-game" && !tryToOpen(wasm, number)) {
    throw new BalerError("NeedsNewerGame", "the channel's release needs a higher `gameVersion`");
  }
  return { isFresh: status !== "offline" && !hasFailed, isStored: store.isStored };
}

export function check(wasm: Wasm, number: number, signal: AbortSignal): Promise<Check> {
  // A check may store this browser's place in staged rollouts, which all tabs must agree on.
  return orOffline({ signal }, (options) => inTurn(wasm, number, signal, () => wasm.run("check", { mount: number }, options)));
}

/** For a game that runs a release. If the host is slow, the update goes on for the next visit. */
export async function update(wasm: Wasm, number: number, options: TaskOptions): Promise<Update> {
  const store = storeOf(wasm, number);
  let isAwaited = true;
  const result = await orOffline(options, (watched) => install(wasm, number, watched, () => isAwaited && !store.isPinned));
  isAwaited = false;
  // The page may reload as soon as it hears of the release.
  if (result.status === "updated") await store.flush();
  return { ...unchanged(), ...result };
}

/** Whatever the host does, the game goes on with the release that it has. */
async function orOffline<T>(options: TaskOptions, task: (options: TaskOptions) => Promise<T>): Promise<T | Check & { status: "offline" }> {
  let [ticks, timer] = [0, 0];
  const silence = new Promise<never>((_, reject) => {
    timer = setInterval(() => ++ticks > PATIENCE && reject(new BalerError("Unreachable", "the server did not answer in time")), TICK);
  });
  try {
    return await Promise.race([task({ ...options, onBytes: () => (ticks = 0) }), silence]);
  } catch (error) {
    if (!(error instanceof BalerError) || ["Settings", "Cancelled"].includes(error.kind)) throw error;
    return { status: "offline", error: { kind: error.kind, message: error.message } };
  } finally {
    clearInterval(timer);
  }
}

/** Stores the newest release and, if the game `switches`, moves to it. */
function install(wasm: Wasm, number: number, options: TaskOptions, switches: () => boolean): Promise<Update> {
  const store = storeOf(wasm, number);
  return inTurn(wasm, number, options.signal, async () => {
    const { held = [] } = (await navigator.locks?.query().catch(() => undefined)) ?? {};
    const isShared = held.some(({ name }) => name?.startsWith(`${runningLock(store)} `) && !name.endsWith(WORKER_ID));
    // The site may lose an old release at any time, so its files stay for as long as any tab runs it.
    const { status, release } = await wasm.run("update", { mount: number }, { ...options, keepsReleases: () => isShared || !switches() });
    if (status === "needs-newer-game") return { status, release, ...unchanged() };
    const changes = switches() ? wasm.now("open", { mount: number }) : unchanged();
    const isNewer = store.isPinned && release?.sequence !== wasm.now("installed", { mount: number })?.sequence;
    const hasChanged = isNewer || Object.values(changes).some((names) => names.length > 0);
    return { status: status === "abandoned" ? status : hasChanged ? "updated" : "up-to-date", release, ...changes };
  });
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
    // Tabs take turns. Where there is no storage to share, there are no locks either.
    const turn = navigator.locks?.request(`baler ${store.name}`, { signal }, work) ?? work();
    turn.catch((error) => (error.name === "SecurityError" ? work() : reject(error))).catch(reject);
  });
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
