// Bundles the package's scripts into dist/, which must hold the module already.

import fs from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", outdir: "dist", logLevel: "warning" };
// Only a page without a service worker downloads the fallback.
const page = { ...common, format: "esm", external: ["./fallback.js"] };

await build({ ...common, format: "iife", entryPoints: { worker: "src/worker/main.ts", "baler-sw": "src/service-worker/main.ts" } });
await build({ ...page, entryPoints: ["src/baler.ts", "src/fallback.ts", ...["three", "phaser", "pixi"].map((name) => ({ in: `src/adapters/${name}.ts`, out: name }))], entryNames: "[name]" });

/** Has a build find the worker and the module by these expressions. */
function finding(worker, module) {
  const contents = `const here = globalThis.document?.currentScript?.src; export const WORKER = () => new URL(${worker}), MODULE = () => new URL(${module});`;
  return [{ name: "finding", setup: (build) => build.onLoad({ filter: /package-files\.ts$/ }, () => ({ contents })) }];
}

// `baler web` writes the launcher into a page, and the launcher loads `boot.js`.
const worker = `URL.createObjectURL(new Blob([${JSON.stringify(fs.readFileSync("dist/worker.js", "utf8"))}], { type: "text/javascript" }))`;
await build({ ...page, format: "iife", entryPoints: ["src/launcher.ts", "src/boot.ts"], plugins: finding(worker, '"baler.wasm", here') });

// A development server may move the script away from the files beside it, so this build holds them.
const dataUrl = (name) => `"data:application/octet-stream;base64,${fs.readFileSync(`dist/${name}`, "base64")}"`;
await build({ ...page, entryPoints: { development: "src/baler.ts" }, plugins: finding(dataUrl("worker.js"), dataUrl("baler.wasm")) });

await build({ ...common, minify: false, format: "esm", platform: "node", entryPoints: { vite: "src/vite/plugin.ts" } });
fs.copyFileSync("src/vite/client.d.ts", "dist/client.d.ts");
