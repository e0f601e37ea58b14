// What a page learns of releases, and which of them it takes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { Studio } from "./rig.js";

/** Publishes the game `chess` with a version name, which is also the text of its one asset. */
function release(studio, name, flags = "") {
  studio.write("project/baler.toml", '[game]\nname = "chess"\n');
  studio.write("project/version.txt", name);
  const git = (line) => execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...line.split(" ")], { cwd: studio.path("project"), stdio: "pipe" });
  const commit = String(["init", "add .", "commit -m release", "rev-parse HEAD"].map(git).pop()).trim();
  studio.baler("build project -o out --target web");
  studio.baler(`publish out --to www/site --key key --name ${name} ${flags}`.trim());
  return commit;
}

/** Opens and updates the game in a new tab. Gives the version that it then plays, or the kind of error. */
async function visit(studio, browser, options = {}) {
  const page = await studio.tab(browser);
  const version = await page.evaluate(async (options) => {
    try {
      const game = await open("site/", { publicKey: key, ...options });
      await game.update();
      const text = (await game.load("version.txt")).text();
      // A check waits until all that the update fetched is stored.
      await game.check();
      return text;
    } catch (error) {
      return error.kind;
    }
  }, options);
  await page.close();
  return version;
}

/** Gives the profile's place in rollouts, from 0 to 9,999, and its whole number. With `place`, it sets that first. */
async function drawn(studio, browser, place) {
  const page = await studio.tab(browser);
  return page.evaluate(async (place) => {
    const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("baler");
    const file = await (await root.values().next()).value.getFileHandle(encodeURIComponent(".baler/rollout"));
    const writer = place !== undefined && (await file.createWritable());
    if (writer) await writer.write(new BigUint64Array([BigInt(place)])).then(() => writer.close());
    const [number] = new BigUint64Array(await (await file.getFile()).arrayBuffer());
    return { place: Number(number % 10_000n), number: String(number) };
  }, place);
}

function beforeWorker(studio, code) {
  studio.write("www/dist/worker.js", code + fs.readFileSync(studio.path("www/dist/worker.js")));
}

test("the installed release and the one on offer each have their name, commit and notes", async (t) => {
  const studio = await Studio.start(t);
  const notes = "Première\n\nSaves are in C:\\new";
  const first = { sequence: 1, name: "1.0", notes: "", commit: release(studio, "1.0"), game: "chess", target: "web" };
  const page = await studio.tab(await studio.browser());
  const ask = (call) => page.evaluate((call) => game[call](), call);
  await page.evaluate(async () => void (globalThis.game = await open("site/", { publicKey: key })));
  assert.deepEqual([await ask("installed"), (await ask("update")).release], [first, first]);
  assert.deepEqual(await ask("check"), { status: "up-to-date", release: first });

  studio.write("notes", notes);
  const second = { ...first, sequence: 2, name: "1.1", notes, commit: release(studio, "1.1", "--notes notes") };
  assert.deepEqual([await ask("check"), await ask("installed")], [{ status: "available", release: second }, first]);
  const update = await ask("update");
  assert.deepEqual([update.status, update.release, await ask("installed")], ["updated", second, second]);

  release(studio, "2.0", "--requires 2");
  for (const call of ["check", "update"]) {
    const { status, release } = await ask(call);
    assert.deepEqual([status, release.name], ["needs-newer-game", "2.0"]);
  }
  studio.manner = (file) => file.startsWith("site/") && "drop";
  const { status, error } = await ask("check");
  assert.deepEqual([status, error.kind, await ask("installed")], ["offline", "Unreachable", second]);

  studio.baler("build project -o www/out");
  await page.evaluate(async () => void (globalThis.game = await open("out/")));
  assert.equal(await ask("installed"), undefined);
  assert.equal(await page.evaluate(() => game.check().catch((error) => error.kind)), "Settings");
});

test("a page that names its game and target refuses any other, even on a first visit", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  const browser = await studio.browser();
  assert.equal(await visit(studio, browser, { game: "go" }), "Untrusted");
  assert.equal(await visit(studio, browser, { target: "mobile" }), "Untrusted");
  assert.equal(await visit(studio, browser, { game: "chess", target: "web" }), "1.0");
});

test("a profile keeps its place in a staged rollout, which can be halted and completed", async (t) => {
  const studio = await Studio.start(t);
  // Players who arrive at the same moment must not all draw the same place.
  beforeWorker(studio, `Date.now = () => ${Date.now()};`);
  release(studio, "1.0");
  release(studio, "1.1", "--rollout 50%");
  const numbers = new Set();
  for (const profile of ["one", "two"]) {
    const browser = await studio.browser(profile);
    const [version, first] = [await visit(studio, browser), await drawn(studio, browser)];
    assert.equal(version, first.place < 5000 ? "1.1" : "1.0");
    assert.equal(await visit(studio, browser), version);
    await browser.close();
    const again = await studio.browser(profile);
    assert.deepEqual([await visit(studio, again), await drawn(studio, again)], [version, first]);
    await again.close();
    numbers.add(first.number);
  }
  assert.equal(numbers.size, 2);

  studio.baler("rollout www/site 100% --key key");
  const [inside, outside] = [await studio.browser("one"), await studio.browser("two")];
  const versions = async () => [await visit(studio, inside), await visit(studio, outside)];
  assert.deepEqual(await versions(), ["1.1", "1.1"]);
  await drawn(studio, inside, 4999);
  await drawn(studio, outside, 5000);
  release(studio, "1.2", "--rollout 50%");
  assert.deepEqual(await versions(), ["1.2", "1.1"]);
  studio.baler("rollout www/site halt --key key");
  await drawn(studio, outside, 0);
  assert.deepEqual(await versions(), ["1.2", "1.1"]);
  studio.baler("rollout www/site 100% --key key");
  assert.deepEqual(await versions(), ["1.2", "1.2"]);
});

test("a browser that stores nothing stays on the last full release", async (t) => {
  const studio = await Studio.start(t);
  beforeWorker(studio, "navigator.storage.getDirectory = () => Promise.reject(new DOMException('', 'SecurityError'));");
  release(studio, "1.0");
  release(studio, "1.1", "--rollout 99.99%");
  assert.equal(await visit(studio, await studio.browser()), "1.0");
});

/** Starts the game on trial in a new tab, which dies before it updates or confirms if its version starts with "bad". */
async function play(studio, browser, options = { onTrial: true }) {
  const page = await studio.tab(browser);
  const said = await page.evaluate(async (options) => {
    const game = await open("site/", { publicKey: key, ...options });
    const version = (await game.load("version.txt")).text();
    if (version.startsWith("bad")) return version;
    const abandoned = await game.abandoned();
    await game.confirm();
    const { status } = await game.update();
    await game.check();
    return [version, status, abandoned?.release.name, abandoned?.reason].join(" ").trim();
  }, options);
  await page.close();
  await locksFreed(studio, browser);
  return said;
}

/** A closed tab's worker lets go of its locks a moment later. */
async function locksFreed(studio, browser) {
  const next = await studio.tab(browser);
  await next.evaluate(async () => Promise.all((await navigator.locks.query()).held.map(({ name }) => navigator.locks.request(name, () => undefined))));
  await next.close();
}

test("a page goes back from a release that fails to start, and takes the next", async (t) => {
  const studio = await Studio.start(t);
  const browser = await studio.browser();
  const plays = async (...expected) => {
    for (const line of expected) assert.equal(await play(studio, browser), line);
  };
  // A first release has nothing behind it, so only an update helps.
  release(studio, "bad-1");
  await plays("bad-1", "bad-1", "bad-1");
  release(studio, "1.0");
  await plays("1.0 up-to-date");

  release(studio, "bad-2");
  const back = "1.0 abandoned bad-2 it failed to start 2 times in a row";
  await plays("1.0 updated", "bad-2", "bad-2", back, back);
  studio.manner = (file) => file.startsWith("site/") && "drop";
  await plays(back.replace("abandoned", "offline"));
  studio.manner = () => undefined;
  release(studio, "1.1");
  await plays(back.replace("abandoned", "updated"), "1.1 up-to-date");

  release(studio, "bad-3");
  await plays("1.1 updated");
  for (let visits = 0; visits < 3; visits++) assert.equal(await play(studio, browser, {}), "bad-3");
  // Three tabs that are still starting have not failed.
  const tabs = [await studio.tab(browser), await studio.tab(browser), await studio.tab(browser)];
  const start = (page) => page.evaluate(async () => (await (globalThis.game = await open("site/", { publicKey: key, onTrial: true })).installed()).name);
  for (const page of tabs) assert.equal(await start(page), "bad-3");
  assert.equal(await tabs[0].evaluate(() => game.abandon("no menu")), true);
  await tabs[0].evaluate(() => game.close());
  assert.deepEqual([await start(tabs[0]), await tabs[1].evaluate(async () => (await game.abandoned()).reason)], ["1.1", "no menu"]);
  await tabs[0].evaluate(() => game.retry());
  assert.equal(await start(tabs[0]), "bad-3");
});

test("a confirmation is for the release that was played, not for an update that came since", async (t) => {
  const studio = await Studio.start(t);
  const browser = await studio.browser();
  release(studio, "1.0");
  const page = await studio.tab(browser);
  await page.evaluate(async () => (await (globalThis.game = await open("site/", { publicKey: key, onTrial: true })).check(), game.close()));
  release(studio, "bad-2");
  const status = await page.evaluate(async () => {
    const game = await open("site/", { publicKey: key, onTrial: true });
    await game.load("version.txt");
    const { status } = await game.update();
    await game.confirm();
    return status;
  });
  await page.close();
  await locksFreed(studio, browser);
  assert.equal(status, "updated");
  for (const line of ["bad-2", "bad-2", "1.0 abandoned bad-2 it failed to start 2 times in a row"]) assert.equal(await play(studio, browser), line);
});

test("a page that reloads as soon as it has updated starts on the new release", async (t) => {
  const studio = await Studio.start(t);
  const slowly = "const handle = FileSystemDirectoryHandle.prototype.getFileHandle; FileSystemDirectoryHandle.prototype.getFileHandle = async function (name, how) { if (how) await new Promise((done) => setTimeout(done, 100)); return handle.call(this, name, how); };";
  beforeWorker(studio, slowly);
  const browser = await studio.browser();
  release(studio, "1.0");
  assert.equal(await visit(studio, browser), "1.0");
  release(studio, "1.1");
  const names = await (await studio.tab(browser)).evaluate(async () => {
    const before = await open("site/", { publicKey: key });
    const { release } = await before.update();
    before.close();
    return [release.name, (await (await open("site/", { publicKey: key })).installed()).name];
  });
  assert.deepEqual(names, ["1.1", "1.1"]);
});
