// Tells the updater how the game's starts went, so that it can go back from a release that fails.

import { BalerError } from "../error.js";
import type { Commands, TrialCommands } from "./messages.js";
import type { Store } from "./store.js";
import type { Wasm } from "./wasm.js";

const RECORD = ".baler/starts";

/** Ends each mount's hold on its trial. */
const unlocks = new Map<number, () => void>();

/** Counts this start as failed until it is confirmed, unless another tab is still on trial. Gives how many failed before. */
export async function begin(wasm: Wasm, number: number): Promise<number> {
  const isAlone = await new Promise<boolean>((resolve) => {
    const hold = (lock: Lock | null): Promise<void> | void => {
      resolve(lock !== null);
      if (lock) return new Promise((unlock) => unlocks.set(number, unlock));
    };
    // A page that is not served securely has no locks, and stores nothing that could trap it.
    (navigator.locks?.request(`baler trial ${storeOf(wasm, number).name}`, { ifAvailable: true }, hold) ?? Promise.reject()).catch(() => resolve(false));
  });
  return isAlone ? ((await record(wasm, "beginTrial", { mount: number })) ?? 0) : 0;
}

export async function confirm(wasm: Wasm, number: number): Promise<void> {
  await record(wasm, "confirm", { mount: number });
  unlocks.get(number)?.();
}

/** It does not wait for its turn as an update does, since the page may die at any moment. */
export async function record<Name extends keyof TrialCommands>(wasm: Wasm, command: Name, fields: Parameters<Commands[Name]>[0]): Promise<ReturnType<Commands[Name]>> {
  const store = storeOf(wasm, fields.mount);
  await store.reload(RECORD);
  const answer = wasm.now(command, fields);
  await store.flush();
  return answer;
}

export function storeOf(wasm: Wasm, number: number): Store {
  const store = wasm.stores.get(number);
  if (!store) throw new BalerError("Cancelled", "it has been unmounted");
  return store;
}
