// Times finished games as they are, and after `baler web`: BALER=COMMAND node bench/games.js FOLDER...
//
// A visit lasts until the game has the last file that it loads by itself.

import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { PACKAGE, Studio, TYPES, sha } from "../test/rig.js";
import { sendSlowly } from "./line.js";

const [RUNS, QUIET] = [Number(process.env.RUNS ?? 3), 5000];
const endings = [];
const studio = await Studio.start({ after: (ending) => endings.push(ending) });
const files = new Map();
let [sent, trace] = [[], ""];

/** Reads a folder into memory, so that the server does no work while it is timed. */
function host(name) {
  for (const entry of fs.readdirSync(studio.path(name), { recursive: true, withFileTypes: true }).filter((it) => it.isFile())) {
    const file = path.join(entry.parentPath, entry.name);
    const [plain, type] = [fs.readFileSync(file), TYPES[path.extname(file)] ?? "application/octet-stream"];
    const isZipped = /text|json|xml|wasm|ttf/.test(type) || /\.(atlas|fnt|skel)$/.test(file);
    const headers = { "content-type": type, etag: `"${sha(plain)}"`, "cache-control": "no-cache", ...(isZipped && { "content-encoding": "gzip" }) };
    files.set(`/${path.relative(studio.root, file)}`, { headers, body: isZipped ? gzipSync(plain) : plain });
  }
}

/** Like most static hosts, it gzips text and has browsers ask whether each file has changed. */
const url = await studio.listen(http.createServer(async (request, response) => {
  const file = decodeURIComponent(request.url.split("?")[0]).replace(/\/$/, "/index.html");
  if (request.method === "POST") return request.on("data", (lines) => (trace += lines)).on("end", () => response.end());
  const { headers = {}, body = Buffer.alloc(0) } = files.get(file) ?? {};
  const range = !headers["content-encoding"] && request.headers.range?.match(/(\d+)-(\d*)/);
  const status = !headers.etag ? 404 : request.headers["if-none-match"] === headers.etag ? 304 : range ? 206 : 200;
  const [start, end] = status === 206 ? [Number(range[1]), range[2] ? Number(range[2]) + 1 : body.length] : [0, status === 200 ? body.length : 0];
  sent.push({ file, bytes: end - start });
  const part = status === 206 && { "content-range": `bytes ${start}-${end - 1}/${body.length}` };
  return sendSlowly(response, status, { ...headers, ...part }, body.subarray(start, end));
}));

/** A machine without a GPU would spend the visit drawing. */
function skipDrawing() {
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) prototype.drawArrays = prototype.drawElements = prototype.clear = () => undefined;
}

/** It ends when the game has got the files that are `needed` or, without those, when it has long asked for nothing. */
async function visit(profile, address, needed) {
  const browser = await studio.browser(profile, { viewport: { width: 200, height: 160 } });
  const [page, got] = [await browser.newPage(), new Set()];
  await page.addInitScript(skipDrawing);
  // A browser that has just started is still busy.
  await sleep(1500);
  const start = performance.now();
  let last = start;
  sent = [];
  page.on("response", async (response) => {
    const name = response.url().slice(url.length).split("/").slice(1).join("/");
    if (!response.url().startsWith(url) || !response.ok() || /^(\?|$)|baler|trace|favicon/.test(name)) return;
    await response.finished().catch(() => undefined);
    if (got.size < got.add(name).size) last = performance.now();
  });
  await page.goto(url + address, { waitUntil: "commit" });
  while (needed ? ![...needed].every((name) => got.has(name)) : performance.now() - last < QUIET) {
    if (performance.now() - start > 100_000) throw new Error(`${address} never got ${[...needed].filter((name) => !got.has(name))}`);
    await sleep(50);
  }
  // What was fetched must reach the disk.
  await sleep(500);
  await browser.close();
  const sum = (replies) => replies.reduce((all, reply) => all + reply.bytes, 0);
  const own = sum(sent.filter(({ file }) => /baler-sw\.js|\/baler\/[0-9a-f]{16}\//.test(file)));
  return { got, time: last - start, bytes: sum(sent) - own, own, requests: sent.length };
}

function upload(game, name, ...flags) {
  studio.baler(`web -o ${name} --key key --package`, PACKAGE, game, ...flags);
  host(name);
}

for (const [number, game] of process.argv.slice(2).map((folder) => path.resolve(folder)).entries()) {
  const kinds = ["plain", "baler", "traced"].map((kind) => `${kind}-${number}`);
  fs.cpSync(game, studio.path(kinds[0]), { recursive: true });
  host(kinds[0]);
  upload(game, kinds[1]);
  trace = "";
  const { got: needed } = await visit(`plain-${number}-profile`, `${kinds[0]}/`);
  await visit(`tracing-${number}`, `${kinds[1]}/?baler-trace`, needed);
  studio.write("start.trace", trace);
  upload(game, kinds[2], "--trace", "start.trace");

  // The kinds take turns, so that a busy moment of the machine falls on all of them.
  const results = kinds.flatMap((kind) => ["first", "second"].map((which) => ({ kind, which, visits: [] })));
  for (let run = 0; run < RUNS; run++) {
    for (const { kind, visits } of results) visits.push(await visit(`${kind}-run-${run}`, `${kind}/`, needed));
  }
  console.log(`${game}: ${needed.size} files`);
  const median = ({ visits }) => visits.toSorted((a, b) => a.time - b.time)[visits.length >> 1];
  for (const [place, result] of results.entries()) {
    const [{ time, bytes, own, requests }, peer] = [median(result), median(results[place % 2])];
    const share = peer.bytes > 0 ? ` (${(bytes / peer.bytes).toFixed(2)})` : "";
    console.log(`  ${result.kind}, ${result.which}: ${Math.round(time)} ms (${(time / peer.time).toFixed(2)}), ${bytes} B${share} and ${own} B of the package, ${requests} requests`);
  }
}

for (const ending of endings) await ending();
process.exit();
