// Finds assets whose bundle the site no longer has, as after a prune, in the site's newest release.

import { BalerError } from "../error.js";
import type { Origin } from "../protocol.js";
import { Loading } from "./loading.js";
import type { Located } from "./messages.js";
import { Store } from "./store.js";
import { storeOf } from "./trials.js";
import { Wasm } from "./wasm.js";

/** The newest release is opened again after so many milliseconds. */
const KEEP = 60_000;

const opened = new Map<number, Promise<Loading>>();

/** Only the same content will do, since a running game must not mix two releases. */
export async function rescue(running: Wasm, assets: Located[], signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>[]> {
  const { mount } = assets[0];
  if (!opened.has(mount)) {
    opened.set(mount, openNewest(running, mount, storeOf(running, mount).origin));
    setTimeout(() => opened.delete(mount), KEEP);
  }
  const newest = await (opened.get(mount) as Promise<Loading>);
  const found = assets.map(({ path, hash }) => {
    const plan = newest.planIfThere(path);
    if (plan?.assets[0].hash === hash) return plan;
    throw new BalerError("Outdated", `the site no longer has this release's \`${path}\`; reload the page for the newest release`);
  });
  return Promise.all(found.map((plan) => newest.readOne(plan, signal)));
}

/** It has a module of its own and stores nothing, so that the running release is left alone. */
async function openNewest(running: Wasm, mount: number, origin: Origin): Promise<Loading> {
  const wasm = new Wasm(running.module, running.authorize);
  wasm.add(mount, new Store(origin));
  await wasm.run("update", { mount });
  wasm.now("open", { mount });
  return new Loading(wasm);
}
