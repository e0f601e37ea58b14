// A studio with a project and a site, a server that can misbehave, and a browser with a profile of its own.

import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const PACKAGE = path.resolve(import.meta.dirname, "..");
export const TYPES = {
  ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css", ".txt": "text/plain", ".json": "application/json", ".xml": "application/xml",
  ".wasm": "application/wasm", ".png": "image/png", ".svg": "image/svg+xml", ".ttf": "font/ttf", ".wav": "audio/wav", ".webm": "video/webm",
};

export function noise(seed, length) {
  return createHash("shake256", { outputLength: length }).update(String(seed)).digest();
}

export function sha(bytes) {
  return createHash("sha256").update(bytes).digest("hex");
}

/** A PNG whose pixels are `color(x, y)`, as red, green, blue and alpha. */
export function png(width, height, color) {
  const word = (number) => Buffer.from(new Uint32Array([number]).buffer).reverse();
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    // A gzip file's last eight bytes start with the same checksum.
    return [word(data.length), body, gzipSync(body).subarray(-8, -4).reverse()];
  };
  const rows = Array.from({ length: height }, (_, y) => [0, ...Array.from({ length: width }, (_, x) => color(x, y)).flat()]);
  const head = Buffer.concat([word(width), word(height), Buffer.from([8, 6, 0, 0, 0])]);
  const chunks = [chunk("IHDR", head), chunk("IDAT", deflateSync(Buffer.from(rows.flat()))), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...chunks.flat()]);
}

/** A sound of 8,000 samples a second, one byte each. */
export function wav(samples) {
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  return Buffer.concat([Buffer.from("RIFF"), words(36 + samples), Buffer.from("WAVEfmt "), words(16, 0x10001, 8000, 8000, 0x80001), Buffer.from("data"), words(samples), noise(1, samples)]);
}

export function total(replies) {
  return replies.reduce((sum, reply) => sum + reply.bytes, 0);
}

/** Waits until a page or frame has set the global `said`, and gives that. */
export async function said(frame) {
  return (await frame.waitForFunction(() => globalThis.said)).jsonValue();
}

/** Waits until the service worker has kept the page and the package, and the worker has stored all that it fetched. */
export async function settled(page) {
  await page.evaluate(async () => {
    const isKept = async () => {
      const urls = (await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()))).flat().map(({ url }) => url);
      return urls.includes(location.href.split("?")[0]) && [/(worker|boot)\.js$/, /baler\.wasm$/].every((name) => urls.some((url) => name.test(url)));
    };
    while (!(await isKept())) await new Promise((resolve) => setTimeout(resolve, 20));
    await (globalThis.game ?? globalThis.baler).check();
  });
}

export class Studio {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "baler-web-"));
  /** Each reply, as `{ file, bytes }`. */
  log = [];
  /** Gives "drop", "stall", "no-range" or "flip" for a file, a function that answers in its place, or nothing. */
  manner = () => undefined;
  /** More headers for every file. */
  headers = {};
  #cleanups = [];

  static async start(test) {
    const studio = new Studio();
    test.after(() => studio.end());
    fs.cpSync(path.join(PACKAGE, "dist/baler-sw.js"), studio.path("www/baler-sw.js"));
    fs.cpSync(path.join(PACKAGE, "dist"), studio.path("www/dist"), { recursive: true });
    studio.write("www/index.html", "<!doctype html><link rel=icon href=data:,>");
    studio.baler("keygen -o key");
    studio.key = fs.readFileSync(studio.path("key.pub"), "utf8");
    studio.url = await studio.listen(http.createServer((request, response) => studio.answer(request, response)));
    return studio;
  }

  path(name) {
    return path.join(this.root, name);
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  baler(line, ...more) {
    return execFileSync(process.env.BALER, [...line.split(" "), ...more], { cwd: this.root, stdio: "pipe", maxBuffer: 1 << 28, encoding: "utf8" });
  }

  publish(flags = "") {
    this.baler("build project -o www/out");
    this.baler(`publish www/out --to www/site --key key ${flags}`.trim());
  }

  /** Starts `baler serve`, and gives its URL. */
  async serve(line) {
    const server = spawn(process.env.BALER, ["serve", "--port", "0", ...line.split(" ")], { cwd: this.root });
    this.#cleanups.push(() => server.kill());
    let said = "";
    while (!said.includes("press")) said += await once(server.stderr, "data");
    return said.match(/http:\S+\//)[0];
  }

  async listen(server, scheme = "http") {
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    this.#cleanups.push(() => (server.closeAllConnections?.(), server.close()));
    return `${scheme}://127.0.0.1:${server.address().port}/`;
  }

  answer(request, response) {
    const file = decodeURIComponent(request.url.split("?")[0].slice(1)).replace(/(^|\/)$/, "$1index.html");
    const manner = this.manner(file, request);
    if (typeof manner === "function") return manner(response);
    if (manner === "drop") return request.socket.destroy();
    if (manner === "stall") return undefined;
    if (!fs.existsSync(this.path(`www/${file}`))) return response.writeHead(404).end();
    const whole = fs.readFileSync(this.path(`www/${file}`));
    if (manner === "flip") whole[whole.length >> 1] ^= 1;
    const range = manner !== "no-range" && request.headers.range?.match(/(\d+)-(\d*)/);
    const [start, end] = range ? [Number(range[1]), range[2] ? Number(range[2]) + 1 : whole.length] : [0, whole.length];
    const headers = { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream", ...this.headers };
    if (range) headers["content-range"] = `bytes ${start}-${end - 1}/${whole.length}`;
    this.log.push({ file, bytes: end - start });
    return response.writeHead(range ? 206 : 200, headers).end(whole.subarray(start, end));
  }

  /** The replies from the site since the last call. */
  taken() {
    return this.log.splice(0).filter((reply) => /^(site|out|content)\/|baler\/site\//.test(reply.file));
  }

  /** A browser whose storage lies on disk, as a player's does. */
  async browser(profile = "profile", options = {}) {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const args = ["--disable-background-networking", "--enable-unsafe-swiftshader", "--no-proxy-server"];
    const context = await chromium.launchPersistentContext(this.path(profile), { executablePath, args, ...options });
    this.#cleanups.unshift(() => context.close());
    return context;
  }

  /** Shows a page of the host in a sandboxed frame of another origin, and gives the frame. */
  async sandboxed(page, url) {
    this.headers = { "access-control-allow-origin": "*" };
    await page.goto(await this.listen(http.createServer((_, response) => response.end(`<!doctype html><iframe sandbox=allow-scripts src="${url}"></iframe>`))));
    return page.frames()[1];
  }

  /** A new tab, where `open`, `key` and `sha` are globals. */
  async tab(context) {
    const page = await context.newPage();
    await page.goto(this.url);
    await page.evaluate(async (key) => {
      const hex = (bytes) => [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
      const sha = async (bytes) => hex(await crypto.subtle.digest("SHA-256", bytes));
      Object.assign(globalThis, await import("/dist/baler.js"), { key, sha });
    }, this.key);
    return page;
  }

  async end() {
    for (const cleanup of this.#cleanups) await cleanup();
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}
