// Bundles the package's scripts into dist/, which must hold the module already.

import fs from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", outdir: "dist", logLevel: "warning" };
// Only a page without a service worker downloads the fallback.
const page = { ...common, format: "esm", external: ["./fallback.js"] };

await build({ ...common, format: "iife", entryPoints: { worker: "src/worker/main.ts", "baler-sw": "src/service-worker/main.ts" } });
await build({ ...page, entryPoints: ["src/baler.ts", "src/fallback.ts", ...["three", "phaser", "pixi"].map((name) => ({ in: `src/adapters/${name}.ts`, out: name }))], entryNames: "[name]" });

// `baler web` writes this into a page, inside a function that has `settings` and `packageUrl`.
await build({ ...page, format: "iife", entryPoints: ["src/boot.ts"], define: { "import.meta.url": "packageUrl" } });

// A development server may move the script away from the files beside it, so this build holds them.
const dataUrl = (name) => `() => new URL("data:application/octet-stream;base64,${fs.readFileSync(`dist/${name}`, "base64")}")`;
const contents = `export const WORKER = ${dataUrl("worker.js")}, MODULE = ${dataUrl("baler.wasm")};`;
const inline = { name: "inline", setup: (build) => build.onLoad({ filter: /package-files\.ts$/ }, () => ({ contents })) };
await build({ ...page, entryPoints: { development: "src/baler.ts" }, plugins: [inline] });

await build({ ...common, minify: false, format: "esm", platform: "node", entryPoints: { vite: "src/vite/plugin.ts" } });
fs.copyFileSync("src/vite/client.d.ts", "dist/client.d.ts");
