// What a release of the package has stored in a player's browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { PACKAGE, Studio, noise, sha } from "./rig.js";

const FIXTURE = `${PACKAGE}/test/fixtures/storage-1`;

test("the first release's storage still opens offline, with its bundle and its excerpt", async (t) => {
  const studio = await Studio.start(t);
  const page = await studio.tab(await studio.browser());
  const files = fs.readdirSync(FIXTURE).map((name) => [name, [...fs.readFileSync(`${FIXTURE}/${name}`)]]);
  const loaded = await page.evaluate(async ([files, publicKey]) => {
    const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("baler", { create: true });
    const folder = await root.getDirectoryHandle(encodeURIComponent(`site stable ${location.origin}/site`), { create: true });
    for (const [name, bytes] of files) {
      await new Blob([new Uint8Array(bytes)]).stream().pipeTo(await (await folder.getFileHandle(name, { create: true })).createWritable());
    }
    const game = await open("site/", { publicKey });
    return [(await game.load("whole.txt")).text(), await sha((await game.load("small.bin")).bytes)];
  }, [files, fs.readFileSync(`${FIXTURE}.pub`, "utf8")]);
  assert.deepEqual(loaded, ["whole", sha(noise("small", 100))]);
});
