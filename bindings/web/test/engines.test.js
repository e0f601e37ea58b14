// Each engine's page makes every kind of load call. Baler must give it what a web server gives.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { PACKAGE, Studio, png, wav } from "./rig.js";

const PAGE = '<!doctype html><link rel=icon href=data:,><script type=importmap>{"imports": {"three": "/engines/three/build/three.module.js"}}</script><body>';

function record(page) {
  return page.evaluate(async () => {
    const pen = Object.assign(document.createElement("canvas"), { width: 32, height: 16 }).getContext("2d");
    const recorder = new MediaRecorder(pen.canvas.captureStream(), { mimeType: "video/webm;codecs=vp8" });
    const parts = [];
    recorder.ondataavailable = ({ data }) => data.size > 0 && parts.push(data);
    recorder.start(50);
    while (parts.length < 4) await new Promise((resolve) => setTimeout(resolve, 30, pen.fillRect(0, 0, 32, 16)));
    await new Promise((resolve) => ((recorder.onstop = resolve), recorder.stop()));
    return [...(await new Blob(parts).bytes())];
  });
}

test("each engine gets the same from Baler as from plain files", async (t) => {
  const studio = await Studio.start(t);
  const browser = await studio.browser();
  const fonts = `${PACKAGE}/node_modules/playwright-core/lib/vite/traceViewer`;
  const mesh = { name: "wall", id: "wall", materialId: "paint", position: [0, 0, 0], rotation: [0, 0, 0], scaling: [1, 1, 1] };
  const paint = { name: "paint", id: "paint", diffuseTexture: { name: "art/blue.png", level: 1 } };
  const files = {
    "art/red.png": png(8, 8, () => [200, 10, 20, 255]),
    "art/blue.png": png(8, 8, () => [10, 20, 200, 255]),
    "art/hero@2x.png": png(16, 8, () => [10, 200, 20, 255]),
    "art/shape.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="6" height="6"><rect width="6" height="6" fill="teal"/></svg>',
    "art/letters.fnt": '<font><info face="Letters" size="8"/><common lineHeight="8" base="8"/><pages><page id="0" file="red.png"/></pages><chars><char id="65" x="0" y="0" width="8" height="8" xoffset="0" yoffset="0" xadvance="8" page="0"/></chars></font>',
    "Kenney.ttf": fs.readFileSync(`${fonts}/${fs.readdirSync(fonts).find((name) => name.endsWith(".ttf"))}`),
    "beep.wav": wav(800),
    "clip.webm": Buffer.from(await record(await studio.tab(browser))),
    "sky.hdr": Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x40\x50\x60\x80", "latin1"),
    "data.json": '{"lives": 3}',
    "note.txt": "naïve",
    "pack.json": JSON.stringify({ pack: { files: [{ type: "image", key: "packed", url: "art/blue.png" }] } }),
    "room.babylon": JSON.stringify({ materials: [paint], meshes: [mesh] }),
    "classic.js": "globalThis.classic = 7;",
    "module.js": "export default 8;",
    "worker.js": 'importScripts("classic.js"); fetch("note.txt").then((it) => it.text()).then((text) => postMessage([classic, text]));',
    "empty.wasm": Buffer.from("\0asm\x01\0\0\0"),
    "frame.html": '<img src="art/red.png">',
    "style/main.css": '@import "more.css"; @font-face { font-family: Styled; src: url(../Kenney.ttf) }',
    "style/more.css": "body { color: rgb(1, 2, 3) }",
  };
  fs.cpSync(`${PACKAGE}/examples/assets`, studio.path("project"), { recursive: true });
  for (const [name, content] of Object.entries(files)) studio.write(`project/${name}`, content);
  studio.write("project/baler.toml", '[[roots]]\ninclude = "models/*.gltf"\naddress = "{stem}"\n');
  studio.publish();
  fs.symlinkSync(`${PACKAGE}/node_modules`, studio.path("www/engines"));
  fs.symlinkSync(`${PACKAGE}/test/pages`, studio.path("www/pages"));
  // Only `plain` has the files. Each way has a folder of its own, since a service worker outlasts its page.
  fs.cpSync(studio.path("project"), studio.path("www/plain"), { recursive: true });
  for (const way of ["plain", "adapter", "intercept", "fallback"]) studio.write(`www/${way}/index.html`, PAGE);
  fs.cpSync(studio.path("www/baler-sw.js"), studio.path("www/intercept/baler-sw.js"));

  async function results(engine, way, call = "run") {
    const page = await browser.newPage();
    await page.goto(`${studio.url}${way}/`);
    const seen = await page.evaluate(async ([engine, way, call, publicKey]) => {
      // Safari lacks it before version 18.
      delete URL.parse;
      const { open, intercept } = await import("/dist/baler.js");
      const game = way !== "plain" && (await (way === "adapter" ? open : intercept)("/site/", { publicKey }));
      if (game && game.hasServiceWorker !== (way === "intercept")) throw new Error("the wrong mechanism answers");
      const { useBaler } = way === "adapter" ? await import(`/dist/${engine}.js`) : { useBaler: (loader) => loader };
      return JSON.stringify(await (await import(`/pages/${engine}.js`))[call]((loader) => useBaler(loader, game)));
    }, [engine, way, call, studio.key]);
    await page.close();
    return JSON.parse(seen.replaceAll(`${studio.url}${way}/`, "./"));
  }

  const cases = [
    ["three", "run", ["adapter", "intercept"], (seen) => [[seen.finishes, seen.images[0], seen.rest[4]], [1, [8, 8, 200, 10, 20, 255], 404]]],
    ["pixi", "run", ["adapter", "intercept"], (seen) => [[seen.textures[0][0], seen.font, seen.video], [8, ["Kenney", "loaded", 100], [32, 16]]]],
    ["phaser", "run", ["adapter", "intercept"], (seen) => [[seen.failed, seen.media.slice(2)], [["absent"], [32, 100, 7]]]],
    ["babylon", "run", ["intercept"], (seen) => [seen.pixels, [[200, 10, 20, 255], [200, 10, 20, 255], [10, 20, 200, 255]]]],
    ["plain", "run", ["intercept"], (seen) => [[seen.workers, seen.styled], [[[7, "naïve"], "naïve"], ["rgb(1, 2, 3)", 100]]]],
    ["plain", "scripted", ["fallback"], (seen) => [seen.replies.map(([status]) => status), [200, 200, 206, 404]]],
  ];
  for (const [engine, call, ways, landmarks] of cases) {
    await t.test(`${engine}, through ${ways.join(" and ")}`, { timeout: 60_000 }, async () => {
      const expected = await results(engine, "plain", call);
      assert.deepEqual(...landmarks(expected));
      for (const way of ways) assert.deepEqual({ way, ...(await results(engine, way, call)) }, { way, ...expected });
    });
  }

  await t.test("three.js loads a model by its address", async () => {
    const page = await browser.newPage();
    await page.goto(`${studio.url}adapter/`);
    const width = await page.evaluate(async (publicKey) => {
      const [{ open }, { useBaler }, { GLTFLoader }] = await Promise.all(["/dist/baler.js", "/dist/three.js", "/engines/three/examples/jsm/loaders/GLTFLoader.js"].map((it) => import(it)));
      const { scene } = await useBaler(new GLTFLoader(), await open("/site/", { publicKey })).loadAsync("crate");
      return scene.children[0].material.map.image.width;
    }, studio.key);
    assert.equal(width, fs.readFileSync(studio.path("project/art/crate.png")).readUInt32BE(16));
  });
});
