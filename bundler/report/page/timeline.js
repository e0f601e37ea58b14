// A trace: resident memory over time, a waterfall of loads, and who holds what at a chosen moment.

import { assetAt, bySize, data, totalSize, walk } from "./model.js";
import { address, bytesText, el, link, named, route, table } from "./parts.js";

const STEPS = 400;
const MOST_MARKS = 200;
const POLL_INTERVAL = 500;
/** A frame at 60 Hz, in microseconds. */
const FRAME = 16_667;

/** @param {number} micros */
function timeText(micros) {
  return micros < 1e6 ? `${(micros / 1e3).toFixed(1)} ms` : `${(micros / 1e6).toFixed(2)} s`;
}

/** @template {Span} T @param {T[]} spans @param {number} moment */
function during(spans, moment) {
  return spans.filter(({ from, to }) => from <= moment && (to === null || moment < to));
}

/** The most that is resident in each step of time, and the moment of the highest. @param {Timeline} run */
function memory({ stays, end }) {
  const changes = stays.flatMap(({ from, to, size }) => (to === null ? [[from, size]] : [[from, size], [to, -size]]));
  changes.sort((a, b) => a[0] - b[0]);
  let [next, bytes, peak, peakAt] = [0, 0, 0, 0];
  const heights = Array.from({ length: STEPS }, (_, step) => {
    let most = bytes;
    for (; next < changes.length && changes[next][0] * STEPS <= (step + 1) * end; next++) {
      bytes += changes[next][1];
      most = Math.max(most, bytes);
      if (bytes > peak) [peak, peakAt] = [bytes, changes[next][0]];
    }
    return most;
  });
  return { heights, peak, peakAt };
}

/** @param {Timeline} run @param {number} moment @param {ReturnType<typeof memory>} shape */
function chart(run, moment, { heights, peak }) {
  const left = (/** @type {number} */ time) => `left: ${(100 * time) / (run.end || 1)}%`;
  const corners = heights.flatMap((bytes, step) => {
    return [step, step + 1].map((edge) => `${(100 * edge) / STEPS}% ${100 - (100 * bytes) / (peak || 1)}%`);
  });
  const area = el("div", { class: "area", style: `clip-path: polygon(0 100%, ${corners.join()}, 100% 100%)` });
  const marks = run.marks.slice(0, MOST_MARKS).map(([time, name]) => el("span", { class: "mark", style: left(time) }, name));
  const slider = el("input", { type: "range", max: `${run.end}`, step: "any", value: `${moment}`, "aria-label": "Moment" });
  slider.addEventListener("change", () => {
    location.replace(address({ time: `${Math.round(/** @type {HTMLInputElement} */ (slider).valueAsNumber)}` }));
  });
  return el("div", { class: "chart" }, area, ...marks, el("span", { class: "moment", style: left(moment) }), slider);
}

/** For each resident asset, the holds that keep it: its own, or else those of an asset that needs it.
 * @param {Timeline} run @param {number} moment */
function holders(run, moment) {
  /** @type {Map<string, Timeline["holds"]>} */
  const own = new Map();
  for (const hold of during(run.holds, moment)) if (!own.get(hold.asset)?.push(hold)) own.set(hold.asset, [hold]);
  return (/** @type {string} */ path) => {
    const asset = assetAt.get(path);
    const above = asset && !own.has(path) ? [...walk(asset, (it) => it.referrers).keys()].map((it) => it.path) : [path];
    const lines = above.flatMap((it) => own.get(it) ?? []).map(({ asset: held, site, marks }) => {
      const under = marks[0] > 0 ? `, since “${run.marks[marks[0] - 1][1]}”` : "";
      return `${held === path ? "held" : `needed by ${held}, held`} at ${site}${under}`;
    });
    return lines.length > 0 ? [...new Set(lines)] : ["held by nothing"];
  };
}

/** Asks `baler serve` for news of the trace, for as long as the page is open. @param {() => void} onNews */
export async function followTrace(onNews) {
  for (let stamp = ""; ; await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL))) {
    const response = await fetch(`timeline?${stamp}`).catch(() => undefined);
    if (response?.status !== 200) continue;
    [stamp, data.traces[0][1]] = await response.json();
    onNews();
  }
}

/** @param {HTMLElement} main @param {Data["traces"]} traces */
export function showTimeline(main, traces) {
  const [, run] = traces[Number(route().at)] ?? traces[0];
  const shape = memory(run);
  const moment = Math.min(run.end, Number(route().time ?? (data.is_live ? run.end : shape.peakAt)) || 0);
  const [resident, holdersOf] = [bySize(during(run.stays, moment)), holders(run, moment)];
  const residentCells = (/** @type {Timeline["stays"][0]} */ { asset, size }) => [
    el("div", {}, named(asset), ...holdersOf(asset).slice(0, 5).map((line) => el("div", { class: "faint" }, line))),
    bytesText(size),
  ];
  const track = (/** @type {Span} */ { from, to }, /** @type {boolean} */ hasBlocked) => {
    const [start, length] = [from, (to ?? run.end) - from].map((time) => (100 * time) / (run.end || 1));
    return el("span", { class: "track" }, el("i", { class: hasBlocked ? "waited" : "", style: `left: ${start}%; width: ${length}%` }));
  };
  const streamCells = (/** @type {Timeline["streams"][0]} */ stream) => [
    el("span", {}, named(stream.asset), ` (${bytesText(stream.size)})`),
    track(stream, stream.longest_stall > FRAME),
    link({ time: `${stream.from}` }, timeText(stream.from)),
    stream.has_failed ? "failed" : timeText(stream.waited),
  ];
  const loadCells = (/** @type {Timeline["requests"][0]} */ { assets: paths, from, to, waited_from: waited, is_ready: isReady }) => {
    const name = el("span", {}, paths.length > 0 ? named(paths[0]) : "nothing", paths.length > 1 ? ` and ${paths.length - 1} more` : "");
    const outcome = isReady ? timeText((to ?? run.end) - from) : "not ready";
    return [name, track({ from, to }, waited !== null), link({ time: `${to ?? from}` }, timeText(from)), outcome];
  };
  const choices = traces.flatMap(([name], index) => [link({ at: `${index}`, time: "" }, name), " "]);
  if (data.is_live) choices.push(route().time ? link({ time: "" }, "Follow the game") : "Following the game");
  main.append(
    el("div", { class: "bar" }, el("span", {}, ...choices), `At most ${bytesText(shape.peak)} resident in ${timeText(run.end)}`),
    chart(run, moment, shape),
    el("h2", { role: "status" }, `${bytesText(totalSize(resident))} at ${timeText(moment)}`),
    table("Resident", resident, residentCells),
    table("Marks", run.marks, ([time, name]) => [link({ time: `${time}` }, name), timeText(time)], { first: 5 }),
    table("Loads", run.requests, loadCells, { header: ["Red bars blocked a thread", "", "Start", "Took"], first: 25 }),
    table("Streams", run.streams, streamCells, { header: ["Red bars blocked a thread for over a frame", "", "Start", "Waited"], first: 25 }),
  );
}
