// Times 100 MB from loopback and from storage, and the main thread's tasks meanwhile: BALER=COMMAND node bench/reading.js

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Studio, noise } from "../test/rig.js";

const FILES = 400;
const endings = [];
const studio = await Studio.start({ after: (ending) => endings.push(ending) });
const median = (times) => Math.round(times.sort((a, b) => a - b)[times.length >> 1]);

async function loadAll() {
  const game = await open("large/");
  const [names, start] = [await game.list(), performance.mark("loading").startTime];
  await game.loadAll(names);
  globalThis.game = game;
  return performance.now() - start;
}

/** Loads all in a new tab, and closes it once all is stored. */
async function visit(context, around = (page, work) => work()) {
  const page = await studio.tab(context);
  const result = await around(page, () => page.evaluate(loadAll));
  await sleep(2000);
  await page.close();
  return result;
}

/** The longest task on the page's thread during `work`, from Chromium's own trace. */
async function longestTask(page, work) {
  const [session, events] = [await page.context().newCDPSession(page), []];
  session.on("Tracing.dataCollected", ({ value }) => events.push(...value));
  await session.send("Tracing.start", { traceConfig: { includedCategories: ["toplevel", "blink.user_timing"] } });
  await work();
  await Promise.all([new Promise((resolve) => session.once("Tracing.tracingComplete", resolve)), session.send("Tracing.end")]);
  const { pid, tid, ts } = events.find((event) => event.name === "loading");
  const tasks = events.filter((event) => event.pid === pid && event.tid === tid && event.ts + event.dur >= ts);
  const most = (field) => (Math.max(...tasks.map((task) => task[field] ?? 0)) / 1000).toFixed(1);
  return `${most("dur")} ms, or ${most("tdur")} ms of the thread's own time`;
}

// Half of each file compresses.
for (let file = 0; file < FILES; file++) studio.write(`large/${file}.bin`, Buffer.concat([noise(file, 125_000), Buffer.from(noise(-file, 62_500).toString("hex"))]));
studio.baler("build large -o www/large");
const context = await studio.browser();
for (const source of ["loopback", "storage"]) console.log(`the longest task from ${source}: ${await visit(context, longestTask)}`);

const [own, native, input] = [[], [], Array.from({ length: FILES }, (_, file) => `load ${file}.bin\n`).join("")];
for (let run = 0; run < 5; run++) {
  own.push(await visit(context));
  const start = performance.now();
  execFileSync("taskset", ["-c", "0", process.env.BALER, "simulate", "www/large"], { cwd: studio.root, input, stdio: ["pipe", "ignore", "inherit"] });
  native.push(performance.now() - start);
}
console.log(`from storage: ${median(own)} ms; the native loader on one core: ${median(native)} ms`);
for (const ending of endings) await ending();
process.exit();
