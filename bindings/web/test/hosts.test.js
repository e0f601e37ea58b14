// What real hosts do.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { Studio, noise, sha } from "./rig.js";

const status = (code) => (response) => response.writeHead(code).end();
const frontPage = (response) => response.writeHead(200, { "content-type": "text/html", "access-control-allow-origin": "*" }).end("<!doctype html><title>Front page</title>");
const secondOrigin = (studio) => studio.listen(http.createServer((request, response) => studio.answer(request, response)));

function release(studio, version, flags) {
  studio.write("project/baler.toml", '[game]\nname = "chess"');
  studio.write("project/version.txt", version);
  studio.publish(flags);
}

/** Plays as the guide does. Gives the version, the update's status and the kind of its error. */
function play(page, url = "site/", options = {}) {
  return page.evaluate(async ([url, options]) => {
    globalThis.game?.close();
    globalThis.game = await open(url, { publicKey: key, ...options });
    const { status, error } = await game.update();
    const version = (await game.load("version.txt")).text();
    if (!error) await game.check();
    return [version, status, error?.kind].join(" ").trim();
  }, [url, options]);
}

test("a stored release plays whatever the host does", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  release(studio, "1.1");
  studio.headers = { "access-control-allow-origin": "*" };
  const [browser, site] = [await studio.browser(), `${await secondOrigin(studio)}site/`];
  const page = await studio.tab(browser);
  assert.equal(await play(page, site), "1.1 up-to-date");
  const allowed = (code) => (response) => response.writeHead(code, studio.headers).end();
  let stalled = 0;
  const stall = () => stalled++;
  const hosts = [[allowed(404), "NotFound"], [allowed(403), "NotFound"], [frontPage, "Damaged"], [status(503), "Cors|Unreachable"], [stall, "Unreachable"]];
  for (const [manner, kind] of hosts) {
    studio.manner = (file) => file.startsWith("site/") && manner;
    assert.match(await play(page, site), new RegExp(`^1.1 offline (${kind})$`));
  }
  assert.equal(stalled, 1, "the game waited for a second try");
  await page.close();

  studio.manner = () => undefined;
  fs.rmSync(studio.path("www/site"), { recursive: true });
  release(studio, "2.0");
  assert.equal(await play(await studio.tab(browser), site), "1.1 offline Outdated");
});

test("an update that the game gave up waiting for is there at the next visit", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  const page = await studio.tab(await studio.browser());
  await play(page);
  release(studio, "1.1");
  const held = [];
  studio.manner = (file, request) => file.includes("patches/") && ((response) => held.push([request, response]));
  assert.equal(await play(page), "1.0 offline Unreachable");
  studio.manner = () => undefined;
  held.forEach(([request, response]) => studio.answer(request, response));
  assert.deepEqual(await page.evaluate(async () => [(await game.check()).status, (await game.load("version.txt")).text()]), ["up-to-date", "1.0"]);
  assert.equal(await play(page), "1.1 up-to-date");
});

test("a host that gzips every reply, fails once for each file, or is a CDN for the package", async (t) => {
  const studio = await Studio.start(t);
  for (let number = 10; number < 30; number++) studio.write(`project/${number}.bin`, noise(number, 40_000));
  release(studio, "1.0");
  studio.headers = { "access-control-allow-origin": "*" };
  const [browser, other] = [await studio.browser(), await secondOrigin(studio)];
  const load = async (site, storage, from = "/dist/baler.js") => (await studio.tab(browser)).evaluate(async ([site, storage, from]) => {
    const game = await (await import(from)).open(site, { publicKey: key, storage });
    return sha((await game.load("15.bin")).bytes);
  }, [site, storage, from]);
  const expected = sha(noise(15, 40_000));

  // It takes the range from the compressed bytes. A page sees the header only on its own origin.
  studio.manner = (file, { headers }) => file.startsWith("site/") && ((response) => {
    const [whole, range] = [gzipSync(fs.readFileSync(studio.path(`www/${file}`))), headers.range?.match(/(\d+)-(\d+)/)];
    response.writeHead(range ? 206 : 200, { ...studio.headers, "content-encoding": "gzip" }).end(range ? whole.subarray(Number(range[1]), Number(range[2]) + 1) : whole);
  });
  assert.deepEqual([await load("site/", "near"), await load(`${other}site/`, "far")], [expected, expected]);

  const failed = new Set(["index.html", "dist/baler.js"]);
  studio.manner = (file) => failed.size < failed.add(file).size && status(503);
  assert.equal(await load("site/", "flaky"), expected);
  assert.ok(failed.has("dist/baler.wasm") && failed.has("dist/worker.js"));

  studio.manner = () => undefined;
  assert.equal(await load("site/", "cdn", `${other}dist/baler.js`), expected);
});

test("a tab that is open across a prune gets what has not changed, and is told of the rest", async (t) => {
  const studio = await Studio.start(t);
  const write = (version) => {
    for (const name of ["stored", "late"]) studio.write(`project/${name}/changed.txt`, `${name} ${version}`);
    studio.write("project/late/same.txt", "same");
    studio.write("project/baler.toml", '[[groups]]\nname = "late"\ninclude = "late"');
    studio.write("project/version.txt", version);
    studio.publish("--allow lost-assets");
  };
  write("1.0");
  const browser = await studio.browser();
  const old = await studio.tab(browser);
  await play(old);
  write("1.1");
  studio.baler("prune www/site --keep 1");
  assert.equal(await play(await studio.tab(browser)), "1.1 updated");
  const read = () => old.evaluate(() => Promise.all(["stored/changed.txt", "late/same.txt", "late/changed.txt"].map((name) => game.load(name).then((it) => it.text(), (error) => error.kind))));
  for (const absent of [undefined, status(403), frontPage]) {
    studio.manner = (file) => !fs.existsSync(studio.path(`www/${file}`)) && absent;
    assert.deepEqual(await read(), ["stored 1.0", "same", "Outdated"]);
  }
});

test("`authorize` adds to each request, and is asked again after a refusal", async (t) => {
  const studio = await Studio.start(t);
  release(studio, "1.0");
  studio.manner = (file, { headers, url }) => file.startsWith("site/") && !(headers.authorization === "fresh" && url.endsWith("?signed")) && status(401);
  const seen = await (await studio.tab(await studio.browser())).evaluate(async () => {
    let [token, refusals] = ["stale", 0];
    const authorize = async (request) => {
      if (request.wasRefused) [token, refusals] = ["fresh", refusals + 1];
      request.headers.authorization = token;
      request.url += "?signed";
    };
    const game = await open("site/", { publicKey: key, authorize });
    return [(await game.load("version.txt")).text(), refusals];
  });
  assert.deepEqual(seen, ["1.0", 1]);
});
