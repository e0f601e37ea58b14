// A page that calls `intercept` itself.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { Studio, said, settled, sha, total, wav } from "./rig.js";

const WORKER = 'onmessage = async ({ data }) => postMessage(await (await fetch(data)).text());';

/** Publishes a game whose files each hold `version`. Its page sets `said` to the one that it plays. */
function release(studio, version) {
  for (const name of ["one", "two", "three", "four"]) studio.write(`project/${name}/version.txt`, `${version} ${name}`);
  studio.write("project/worker.js", WORKER);
  // Unity's files have a comment in their header.
  const zipped = gzipSync("unpacked");
  studio.write("project/Build/game.data.gz", Buffer.concat([zipped.subarray(0, 10), Buffer.from("UnityWeb Compressed Content (gzip)\0"), zipped.subarray(10)]).fill(16, 3, 4));
  studio.write("project/godot.wasm.gz", zipped);
  studio.write("project/bundles/level.manifest", "own");
  studio.write("project/baler.toml", '[build]\nstrategy = "per-asset"');
  studio.write("www/late.js", 'globalThis.said = await (await fetch("one/version.txt")).text();');
  studio.write("www/game.html", `<!doctype html><link rel=icon href=data:,><script type=module>
    import { intercept } from "./dist/baler.js";
    globalThis.game = await intercept("site/", { publicKey: ${JSON.stringify(studio.key)} });
    await import("./late.js");
  </script>`);
  studio.publish("--allow lost-assets");
}

async function play(studio, browser, query = "") {
  const page = await browser.newPage();
  await page.goto(`${studio.url}game.html${query}`);
  return [await said(page), page];
}

test("it answers on a first visit, after a hard reload, and with the whole host down or wrong", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  studio.headers = { "cache-control": "no-store", "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
  const browser = await studio.browser();
  const [first, page] = await play(studio, browser);
  assert.equal(first, "1.0 one");
  await settled(page);
  assert.equal(studio.log.filter(({ file }) => file.endsWith("baler.wasm")).length, 1);

  const reloaded = page.waitForEvent("load");
  await (await browser.newCDPSession(page)).send("Page.reload", { ignoreCache: true });
  await reloaded;
  assert.deepEqual([await said(page), await page.evaluate(() => game.hasServiceWorker)], ["1.0 one", true]);
  const seen = await page.evaluate(async () => {
    const worker = new Worker("worker.js");
    const fromWorker = new Promise((resolve) => (worker.postMessage("two/version.txt"), (worker.onmessage = worker.onerror = ({ data }) => resolve(data))));
    const part = async (range) => fetch("one/version.txt", { headers: { range } }).then(async (it) => `${it.status} ${await it.text()}`);
    const head = await fetch("one/version.txt", { method: "HEAD" });
    const texts = await Promise.all(["Build/game.data.gz", "bundles/level.manifest"].map(async (name) => (await fetch(name)).text()));
    texts.push(await new Response((await fetch("godot.wasm.gz")).body.pipeThrough(new DecompressionStream("gzip"))).text());
    return [crossOriginIsolated, await fromWorker, await part("bytes=-3"), await part("bytes=7-"), head.headers.get("content-length"), ...texts];
  });
  assert.deepEqual(seen, [true, "1.0 two", "206 one", "416 ", "7", "unpacked", "own", "unpacked"]);
  await settled(page);
  await browser.close();

  const again = await studio.browser();
  for (const manner of ["drop", "stall", (response) => response.writeHead(503).end(), (response) => response.writeHead(404).end()]) {
    studio.manner = () => manner;
    const [version, tab] = await play(studio, again, "?from=friend");
    assert.equal(version, "1.0 one", String(manner));
    await tab.close();
  }
});

test("a tab and its workers stay on their release, even when the service worker is stopped", async (t) => {
  const studio = await Studio.start(t);
  const browser = await studio.browser();
  const start = async (version) => {
    release(studio, version);
    const [, page] = await play(studio, browser);
    await page.evaluate(async (text) => {
      globalThis.workers = [new Worker("worker.js"), new Worker(URL.createObjectURL(new Blob([text])))];
      globalThis.ask = (worker, name) => new Promise((resolve) => (worker.postMessage(new URL(name, location.href).href), (worker.onmessage = ({ data }) => resolve(data))));
      await ask(workers[0], "one/version.txt");
    }, WORKER);
    return page;
  };
  const versions = (page) => page.evaluate(async () => [await (await fetch("two/version.txt")).text(), await ask(workers[0], "three/version.txt"), await ask(workers[1], "four/version.txt")].join());
  const [old, fresh] = [await start("1.0"), await start("1.1")];
  const devtools = await browser.newCDPSession(fresh);
  await devtools.send("ServiceWorker.enable");
  await devtools.send("ServiceWorker.stopAllWorkers");
  assert.deepEqual([await versions(old), await versions(fresh)], ["1.0 two,1.0 three,1.0 four", "1.1 two,1.1 three,1.1 four"]);

  release(studio, "1.2");
  assert.equal(await fresh.evaluate(async () => (await game.update()).status), "updated");
  assert.equal(await fresh.evaluate(async () => (await game.load("one/version.txt")).text()), "1.1 one");
  await old.evaluate(() => game.close());
  assert.equal(await old.evaluate(async () => (await fetch("one/version.txt")).status), 404);
  studio.manner = () => "drop";
  assert.equal((await play(studio, browser))[0], "1.2 one");
});

test("a long sound plays before it has all arrived, costs each byte once, and is then stored", async (t) => {
  const studio = await Studio.start(t);
  const song = wav(12_000_000);
  studio.write("project/song.wav", song);
  release(studio, "1.0");
  const start = async (profile) => {
    const [, page] = await play(studio, await studio.browser(profile));
    await settled(page);
    studio.taken();
    return page;
  };
  const listen = (page, time) => page.evaluate(async (time) => {
    const audio = (globalThis.audio ??= Object.assign(new Audio(), { preload: "metadata", src: "song.wav" }));
    audio.currentTime = time;
    await audio.play();
    while (audio.currentTime <= time) await new Promise((resolve) => setTimeout(resolve, 10));
    audio.pause();
    return audio.duration;
  }, time);
  const digest = (page) => page.evaluate(async () => [...new Uint8Array(await crypto.subtle.digest("SHA-256", await (await fetch("song.wav")).bytes()))]);
  const isSong = async (page) => Buffer.from(await digest(page)).toString("hex") === sha(song);

  const page = await start("ranges");
  assert.deepEqual([await listen(page, 0), await listen(page, 1400)], [1500, 1500]);
  assert.ok(total(studio.log) < song.length / 2, `${total(studio.log)} bytes`);
  assert.ok(await isSong(page));
  const replies = studio.taken();
  assert.equal(total(replies), fs.statSync(studio.path(`www/${replies[0].file}`)).size);
  await settled(page);
  studio.manner = () => "drop";
  assert.equal(await listen((await play(studio, page.context()))[1], 700), 1500);

  // One host ignores ranges, and one sends a wrong byte in the first part.
  let count = 0;
  const spoil = (response, range) => response.writeHead(206).end(Buffer.alloc(range[2] - range[1] + 1));
  const hosts = { whole: () => "no-range", wrong: (_, { headers: { range } }) => range && ++count === 2 && ((response) => spoil(response, range.match(/(\d+)-(\d+)/))) };
  for (const [name, manner] of Object.entries(hosts)) {
    studio.manner = () => undefined;
    const other = await start(name);
    studio.manner = manner;
    assert.deepEqual([await listen(other, 0), await isSong(other)], [1500, true], name);
  }
});

test("a sound that a player has read to its end is there offline", async (t) => {
  const studio = await Studio.start(t);
  studio.write("project/song.wav", wav(700_000));
  release(studio, "1.0");
  const browser = await studio.browser();
  const buffer = (page) => page.evaluate(() => new Promise((resolve) => {
    const audio = Object.assign(new Audio("song.wav"), { currentTime: 87, onended: () => resolve(true), onerror: () => resolve(false) });
    audio.onprogress = audio.oncanplay = () => audio.buffered.length === 1 && audio.buffered.end(0) > 87 && audio.play();
  }));
  const [, page] = await play(studio, browser);
  assert.ok(await buffer(page));
  const isStored = async () => {
    const [folder] = await Array.fromAsync((await (await navigator.storage.getDirectory()).getDirectoryHandle("baler")).values());
    return (await Array.fromAsync(folder.keys())).some((name) => name.includes("song"));
  };
  while (!(await page.evaluate(isStored))) await page.waitForTimeout(20);
  await settled(page);
  studio.manner = () => "drop";
  assert.ok(await buffer((await play(studio, browser))[1]));
});

test("the game starts in a sandboxed frame, which has no service worker, storage or locks", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  const frame = await studio.sandboxed(await (await studio.browser()).newPage(), `${studio.url}game.html`);
  assert.deepEqual([await said(frame), await frame.evaluate(() => [game.hasServiceWorker, game.isStored])], ["1.0 one", [false, false]]);
});

test("a host that lets browsers cache the page does not make old code run on a new release", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  studio.headers = { "cache-control": "max-age=600" };
  const browser = await studio.browser();
  const [, page] = await play(studio, browser);
  await settled(page);
  await page.close();
  studio.write("www/game.html", '<!doctype html><script>globalThis.said = "new code";</script>');
  assert.equal((await play(studio, browser))[0], "new code");
});
