// The examples, in an empty project that installs the packed package, built by Vite.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { PACKAGE, Studio } from "./rig.js";

const [ORANGE, BLUE, GREEN] = [[240, 140, 30], [50, 110, 220], [60, 170, 70]];

test("three.js, Phaser and PixiJS draw from a site, offline too, and take an update", async (t) => {
  const studio = await Studio.start(t);
  const run = (program, words, env) => execFileSync(program, words, { cwd: studio.path("app"), env: { ...process.env, ...env }, stdio: "pipe" });
  fs.cpSync(`${PACKAGE}/examples`, studio.path("app"), { recursive: true });
  studio.write("app/package.json", '{"type": "module"}');
  run("npm", ["install", "--no-audit", `./${String(run("npm", ["pack", "--silent", PACKAGE])).trim()}`]);
  for (const engine of ["three", "phaser", "pixi.js"]) fs.symlinkSync(`${PACKAGE}/node_modules/${engine}`, studio.path(`app/node_modules/${engine}`));
  run(process.execPath, [`${PACKAGE}/node_modules/vite/bin/vite.js`, "build", "--outDir", "../www"], { VITE_PUBLIC_KEY: studio.key });
  const publish = () => {
    studio.baler("build app/assets -o out --strict");
    studio.baler("publish out --to www/content --key key");
  };
  publish();

  const browser = await studio.browser("profile", { viewport: { width: 160, height: 160 } });
  const centre = async (example) => {
    const page = await browser.newPage();
    const failure = new Promise((_, reject) => page.on("pageerror", reject));
    await page.goto(`${studio.url}${example}.html`);
    await Promise.race([failure, page.waitForFunction(() => document.title.startsWith("Drawn"))]);
    assert.equal(await page.title(), "Drawn, with 0 files still held");
    const picture = await page.screenshot({ path: process.env.SCREENSHOTS && `${process.env.SCREENSHOTS}/${example}.png` });
    return page.evaluate(async (bytes) => {
      const pen = new OffscreenCanvas(160, 160).getContext("2d");
      pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return [...pen.getImageData(80, 80, 1, 1).data.slice(0, 3)];
    }, [...picture]);
  };
  const all = async () => [await centre("three"), await centre("phaser"), await centre("pixi")];
  assert.deepEqual(await all(), [ORANGE, BLUE, GREEN]);
  studio.manner = (file) => file.startsWith("content/") && "drop";
  assert.deepEqual(await all(), [ORANGE, BLUE, GREEN]);

  studio.manner = () => undefined;
  const sheet = studio.path("app/assets/sprites/tiles.json");
  fs.writeFileSync(sheet, fs.readFileSync(sheet, "utf8").replace('"x": 0', '"x": 32'));
  publish();
  studio.taken();
  assert.deepEqual(await centre("pixi"), BLUE);
  assert.ok(studio.taken().reduce((sum, reply) => sum + reply.bytes, 0) < 1000);
});
