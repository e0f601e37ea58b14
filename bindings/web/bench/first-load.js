// Times a level's first load beside loose files: BALER=COMMAND node bench/first-load.js PROJECT...

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { Studio } from "../test/rig.js";
import { BYTES_PER_MS, DELAY, sendSlowly } from "./line.js";

const endings = [];
const studio = await Studio.start({ after: (ending) => endings.push(ending) });
let sent = [];
const zipped = new Map();

/** The package and loose files are gzipped. */
async function slowly(request, response) {
  const file = decodeURIComponent(request.url.slice(1)) || "index.html";
  if (!fs.existsSync(studio.path(`www/${file}`))) return response.writeHead(404).end();
  const body = zipped.get(file) ?? fs.readFileSync(studio.path(`www/${file}`));
  sent.push({ file, bytes: body.length });
  const type = file.endsWith(".js") ? "text/javascript" : file === "index.html" ? "text/html" : "application/octet-stream";
  return sendSlowly(response, 200, { "content-type": type, ...(zipped.has(file) && { "content-encoding": "gzip" }) }, body);
}

function zip(file) {
  zipped.set(file, gzipSync(fs.readFileSync(studio.path(`www/${file}`))));
  return zipped.get(file).length;
}

/** The median of three first visits, each with a new profile, and the replies of the last. */
async function time(url, work, value) {
  const times = [];
  for (let run = 0; run < 3; run++) {
    const browser = await studio.browser(`profile-${Math.random()}`, { ignoreHTTPSErrors: true });
    const page = await browser.newPage();
    await page.goto(url);
    await sleep(500);
    sent = [];
    times.push(await page.evaluate(work, value));
    await browser.close();
  }
  return Math.round(times.sort((a, b) => a - b)[1]);
}

async function withBaler({ key, names }) {
  const start = performance.now();
  const game = await (await import("/dist/baler.js")).open("site/", { publicKey: key });
  await game.update();
  await game.loadAll(names);
  return performance.now() - start;
}

async function loose({ names, needs }) {
  const [start, asked] = [performance.now(), new Set()];
  const load = async (name) => {
    if (asked.size === asked.add(name).size) return;
    await (await fetch(`loose/${name.split("/").map(encodeURIComponent).join("/")}`)).arrayBuffer();
    await Promise.all(needs[name].map(load));
  };
  await Promise.all(names.map(load));
  return performance.now() - start;
}

execFileSync("openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout tls.key -out tls.pem".split(" "), { cwd: studio.root, stdio: "pipe" });
const tls = { key: fs.readFileSync(studio.path("tls.key")), cert: fs.readFileSync(studio.path("tls.pem")) };
const hosts = { "HTTP/1.1": await studio.listen(http.createServer(slowly)), "HTTP/2": await studio.listen(http2.createSecureServer(tls, slowly), "https") };
console.log("package, gzipped:", ["baler.js", "worker.js", "baler.wasm"].reduce((sum, name) => sum + zip(`dist/${name}`), 0));

/** Publishes a project. Its level is its roots with the most files, as many as make 100. */
function publish(project, flags) {
  for (const folder of ["site", "loose"]) fs.rmSync(studio.path(`www/${folder}`), { recursive: true, force: true });
  studio.baler(`build -o out --profile release --strategy web ${flags}`.trim(), path.resolve(project));
  studio.baler("publish out --to www/site --key key");
  studio.baler("extract out -o www/loose");
  const { assets, roots } = JSON.parse(studio.baler("inspect out --json -n 0"));
  const needs = Object.fromEntries(assets.map((asset) => [asset.path, asset.dependencies]));
  const [names, files] = [[], new Set()];
  for (const root of roots.sort((a, b) => b.assets - a.assets)) {
    if (files.size < 100) names.push(root.path);
    files.add(names.at(-1)).forEach((file) => needs[file].forEach((need) => files.add(need)));
  }
  return { names, needs, files };
}

for (const project of process.argv.slice(2)) {
  const { names, needs, files } = publish(project, "");
  const bytes = [...files].reduce((sum, file) => sum + zip(`loose/${file}`), 0);
  const limit = Math.round(bytes / BYTES_PER_MS + 5 * DELAY);
  console.log(`${path.basename(project)}: ${names.length} roots, ${files.size} files, ${bytes} bytes gzipped, limit ${limit} ms`);
  const peers = {};
  for (const [protocol, url] of Object.entries(hosts)) peers[protocol] = await time(url, loose, { names, needs });
  const trace = [{ baler_trace: 1 }, [0, { mark: "level" }], [0, { request: [1, names] }]];
  studio.write("level.trace", trace.map((line) => `${JSON.stringify(line)}\n`).join(""));
  for (const kind of ["unlabelled", "labelled"]) {
    if (kind === "labelled") publish(project, "--trace level.trace");
    for (const [protocol, url] of Object.entries(hosts)) {
      const [own, peer] = [await time(url, withBaler, { key: studio.key, names }), peers[protocol]];
      const bundles = sent.filter((reply) => reply.file.includes("bundles/"));
      const share = bundles.reduce((sum, reply) => sum + reply.bytes, 0) / bytes;
      console.log(`  ${kind}, ${protocol}: ${own} ms, ${(own / limit).toFixed(2)} of the limit, ${(own / peer).toFixed(2)} of loose files' ${peer} ms; ${bundles.length} bundles, ${share.toFixed(2)} of the bytes`);
    }
  }
}

for (const ending of endings) await ending();
process.exit();
