// Times finished games as they are, and after `baler web`: BALER=COMMAND node bench/games.js FOLDER...
//
// A visit lasts until the game has the last file that it loads by itself. With WATERFALL set, each visit is listed.
// The kind `instant` is the unchanged game on a line with no delay and no limit, which shows the time that the game itself takes.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { PACKAGE, Studio, TYPES, sha } from "../test/rig.js";
import { sendSlowly } from "./line.js";

const [RUNS, QUIET] = [Number(process.env.RUNS ?? 3), 5000];
const endings = [];
const studio = await Studio.start({ after: (ending) => endings.push(ending) });
const files = new Map();
let [sent, trace, report] = [[], ""];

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
  if (file === "/report") return json(request).then(report).then(() => response.end());
  if (request.method === "POST") return request.on("data", (lines) => (trace += lines)).on("end", () => response.end());
  const { headers = {}, body = Buffer.alloc(0) } = files.get(file) ?? {};
  const range = !headers["content-encoding"] && request.headers.range?.match(/(\d+)-(\d*)/);
  const status = !headers.etag ? 404 : request.headers["if-none-match"] === headers.etag ? 304 : range ? 206 : 200;
  const [start, end] = status === 206 ? [Number(range[1]), range[2] ? Number(range[2]) + 1 : body.length] : [0, status === 200 ? body.length : 0];
  const reply = { file, bytes: end - start, asked: performance.now() };
  sent.push(reply);
  const part = status === 206 && { "content-range": `bytes ${start}-${end - 1}/${body.length}` };
  if (file.startsWith("/instant")) response.writeHead(status, { ...headers, ...part }).end(body.subarray(start, end));
  else await sendSlowly(response, status, { ...headers, ...part }, body.subarray(start, end));
  reply.ended = performance.now();
}));

/** A browser that has just started is still busy, so it waits on another origin. */
const lobby = await studio.listen(http.createServer((_, response) => response.end("<!doctype html><script>setTimeout(() => location.replace(location.search.slice(1)), 1500)</script>")));

/** Runs in the page and in its `blob:` workers, and gives the page each file that they get. */
function observe() {
  const channel = new BroadcastChannel("bench");
  new PerformanceObserver((list) => {
    channel.postMessage(list.getEntries().filter((it) => it.responseStatus < 400 && it.initiatorType !== "link" || /\.(css|js)$/.test(it.name)).map((it) => [it.name, performance.timeOrigin + it.responseEnd]));
  }).observe({ type: "resource" });
}

/** Goes into each game's page. A debugger would hold up every worker and copy every reply. */
function probe(observe, needed, quiet) {
  // A machine without a GPU would spend the visit drawing.
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) prototype.drawArrays = prototype.drawElements = prototype.clear = () => undefined;
  const [{ createObjectURL }, folder, got] = [URL, new URL(".", location.href).href, new Map()];
  URL.createObjectURL = (blob) => createObjectURL(/javascript/.test(blob.type) ? new Blob([`(${observe})();`, blob], { type: blob.type }) : blob);
  let timer;
  new BroadcastChannel("bench").onmessage = ({ data }) => {
    const files = data.map(([url, time]) => [url.slice(folder.length), time - performance.timeOrigin, url]);
    for (const [name, time, url] of files) if (url.startsWith(folder) && !/baler|favicon/.test(name) && !got.has(name)) got.set(name, time);
    clearTimeout(timer);
    const report = () => fetch("/report", { method: "POST", body: JSON.stringify([performance.timeOrigin, [...got]]) });
    timer = setTimeout(report, needed?.every((name) => got.has(name)) ? 0 : quiet);
  };
  observe();
}

/** It ends when the game has got the files that are `needed` or, without those, when it has long asked for nothing. */
async function visit(profile, address, needed) {
  sent = [];
  const reported = new Promise((resolve) => (report = resolve));
  const flags = ["--headless", "--no-sandbox", "--no-first-run", "--no-proxy-server", "--disable-background-networking", "--disable-component-update", "--disable-extensions", "--enable-unsafe-swiftshader", "--window-size=200,160"];
  const browser = spawn("chromium", [...flags, "--remote-debugging-port=0", `--user-data-dir=${studio.path(profile)}`, `${lobby}?${url}${address}`], { stdio: "ignore" });
  const [origin, files] = await reported;
  // What was fetched must reach the disk.
  await sleep(/^(plain|instant)/.test(profile) ? 300 : 1500);
  browser.kill();
  await once(browser, "exit");
  const [start, got] = [origin - performance.timeOrigin, new Map(files)];
  const missing = needed?.filter((name) => !got.has(name)) ?? [];
  if (missing.length > 0) throw new Error(`${address} never got ${missing}`);
  if (process.env.WATERFALL) {
    const lines = [...sent.map(({ file, bytes, asked, ended }) => [asked, `${Math.round(ended - start)} host ${file} ${bytes} B`]), ...[...got].map(([name, time]) => [start + time, `game ${name}`])];
    console.log([profile, ...lines.sort(([a], [b]) => a - b).map(([time, text]) => `  ${Math.round(time - start)} ${text}`)].join("\n"));
  }
  const sum = (replies) => replies.reduce((all, reply) => all + reply.bytes, 0);
  const own = sum(sent.filter(({ file }) => /baler-sw\.js|\/baler\/[0-9a-f]{16}\//.test(file)));
  return { got: [...got.keys()], time: Math.max(...(needed ?? []).map((name) => got.get(name))), bytes: sum(sent) - own, own, requests: sent.length };
}

function upload(game, name, ...flags) {
  studio.baler(`web -o ${name} --key key --package`, PACKAGE, game, ...flags);
  host(name);
}

for (const [number, game] of process.argv.slice(2).map((folder) => path.resolve(folder)).entries()) {
  const kinds = ["plain", "baler", "traced", "instant"].map((kind) => `${kind}-${number}`);
  const copy = (needed) => {
    const page = fs.readFileSync(`${game}/index.html`, "utf8");
    fs.cpSync(game, studio.path(kinds[0]), { recursive: true });
    studio.write(`${kinds[0]}/index.html`, page.replace(/<script|<link/i, (tag) => `<script>(${probe})(${observe}, ${JSON.stringify(needed)}, ${QUIET})</script>${tag}`));
    host(kinds[0]);
  };
  copy();
  const { got: needed } = await visit(`plain-${number}-profile`, `${kinds[0]}/`);
  copy(needed);
  upload(kinds[0], kinds[1]);
  fs.cpSync(studio.path(kinds[0]), studio.path(kinds[3]), { recursive: true });
  host(kinds[3]);
  trace = "";
  await visit(`tracing-${number}`, `${kinds[1]}/?baler-trace`, needed);
  studio.write("start.trace", trace);
  upload(kinds[0], kinds[2], "--trace", "start.trace");

  // The kinds take turns, so that a busy moment of the machine falls on all of them.
  const results = kinds.flatMap((kind) => ["first", "second"].map((which) => ({ kind, which, visits: [] })));
  for (let run = 0; run < RUNS; run++) {
    for (const { kind, visits } of results) visits.push(await visit(`${kind}-run-${run}`, `${kind}/`, needed));
  }
  console.log(`${game}: ${needed.length} files`);
  const median = ({ visits }) => visits.toSorted((a, b) => a.time - b.time)[visits.length >> 1];
  for (const [place, result] of results.entries()) {
    const [{ time, bytes, own, requests }, peer] = [median(result), median(results[place % 2])];
    const share = peer.bytes > 0 ? ` (${(bytes / peer.bytes).toFixed(2)})` : "";
    console.log(`  ${result.kind}, ${result.which}: ${Math.round(time)} ms (${(time / peer.time).toFixed(2)}), ${bytes} B${share} and ${own} B of the package, ${requests} requests`);
  }
}

for (const ending of endings) await ending();
process.exit();
