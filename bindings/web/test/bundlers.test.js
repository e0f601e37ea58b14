// The packed package under other people's bundlers, in development and in production.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { promisify } from "node:util";
import webpack from "webpack";
import { PACKAGE, Studio, said, total } from "./rig.js";

const VITES = ["vite5", "vite7", "vite"];

const main = (settings) => `import { intercept } from "baler-web";
${settings}
intercept(site, { publicKey }).then(async (game) => {
  globalThis.game = game;
  globalThis.said = [await (await fetch("version.txt")).text(), game.hasServiceWorker].join();
}, (error) => (globalThis.said = error.message));`;

test("Vite 5, 7 and 8 and webpack", async (t) => {
  const studio = await Studio.start(t);
  const root = studio.path("app");
  const npm = (...words) => execFileSync("npm", words, { cwd: root, encoding: "utf8" }).trim();
  studio.write("app/package.json", '{"type": "module"}');
  npm("install", "--no-audit", `./${npm("pack", "--silent", PACKAGE)}`);
  studio.write("app/index.html", '<!doctype html><link rel=icon href=data:,><script type="module" src="main.js"></script>');
  studio.write("app/assets/version.txt", "1.0");
  const browser = await studio.browser();
  const visit = async (url, then) => {
    const page = await browser.newPage();
    await page.goto(url);
    const first = await said(page);
    await then?.(page);
    await page.close();
    return first;
  };
  const common = (name) => ({ root, configFile: false, logLevel: "error", base: "./", cacheDir: `node_modules/.${name}`, server: { host: "127.0.0.1", port: 0 } });
  const develop = async (name, plugins, then) => {
    const server = await (await (await import(name)).createServer({ ...common(name), plugins })).listen();
    return visit(server.resolvedUrls.local[0], then).finally(() => server.close());
  };
  const produce = async (name, plugins, folder, then) => {
    await (await import(name)).build({ ...common(name), plugins, build: { outDir: `../www/${folder}`, emptyOutDir: true } });
    return visit(`${studio.url}${folder}/`, then);
  };

  studio.write("app/main.js", main('const [site, publicKey] = ["content/"];'));
  studio.baler("build app/assets -o app/public/content");
  fs.cpSync(`${root}/node_modules/baler-web/dist/baler-sw.js`, `${root}/public/baler-sw.js`);
  for (const name of VITES) {
    await t.test(`${name}, without the plug-in`, async () => assert.deepEqual([await develop(name), await produce(name, [], name)], ["1.0,true", "1.0,true"]));
  }
  for (const mode of ["development", "production"]) {
    await t.test(`webpack, for ${mode}`, async () => {
      const folder = studio.path(`www/${mode}`);
      const stats = await promisify(webpack)({ mode, context: root, entry: "./main.js", output: { path: folder }, performance: false });
      assert.deepEqual([stats.compilation.errors, stats.compilation.warnings], [[], []]);
      fs.cpSync(`${root}/public`, folder, { recursive: true });
      studio.write(`www/${mode}/index.html`, '<!doctype html><link rel=icon href=data:,><script src="main.js"></script>');
      assert.equal(await visit(`${studio.url}${mode}/`), "1.0,true");
    });
  }

  fs.rmSync(`${root}/public`, { recursive: true });
  for (const file of ["key", "key.pub"]) fs.cpSync(studio.path(file), `${root}/game.${file}`);
  studio.write("app/main.js", main('import { publicKey, site } from "virtual:baler";'));
  const { default: baler } = await import(`${root}/node_modules/baler-web/dist/vite.js`);
  const plugins = () => [baler({ key: "game.key", command: process.env.BALER })];
  let version = "1.0";
  for (const name of VITES) {
    await t.test(`${name}, with the plug-in`, async () => {
      const before = version;
      const edit = async (page) => {
        assert.deepEqual(await page.evaluate((root) => Promise.all(["/game.key", `/@fs${root}/game%2Ekey?raw`].map(async (url) => (await fetch(url)).status)), root), [403, 403]);
        studio.write("app/assets/version.txt", (version = name));
        await page.waitForFunction((version) => globalThis.said === `${version},true`, version);
      };
      assert.equal(await develop(name, plugins(), edit), `${before},true`);
      studio.log = [];
      assert.equal(await produce(name, plugins(), "game", (page) => page.evaluate(() => game.check())), `${version},true`);
      assert.equal(total(studio.log.filter(({ file }) => file.includes("site/patches/"))) > 0, name !== VITES[0]);
    });
  }
});
