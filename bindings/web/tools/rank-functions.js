// Names a module's functions so that sorting them by name puts like ones side by side: node tools/rank-functions.js FILE
//
// gzip looks back only 32 KiB, so the order is worth 3% of the download. The module must have no names yet.

import fs from "node:fs";

const [IMPORT_SECTION, CODE_SECTION] = [2, 10];
/** The length of the runs of bytes by which functions are compared. */
const RUN = 6;
/** A match at this distance is worth half as much as one nearby, and gzip finds none beyond its window. */
const [HALF_DISTANCE, WINDOW] = [8000, 30_000];

function parse(bytes) {
  let [at, imports] = [8, 0];
  const number = () => {
    for (let [value, shift] = [0, 0]; ; shift += 7) {
      value |= (bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return value;
    }
  };
  const sized = () => {
    const length = number();
    return bytes.subarray(at, (at += length));
  };
  for (;;) {
    const [section, length] = [bytes[at++], number()];
    const end = at + length;
    if (section === IMPORT_SECTION) imports = number();
    if (section === CODE_SECTION) return { imports, bodies: Array.from({ length: number() }, sized) };
    at = end;
  }
}

/** The functions' places, each followed by the one that shares most of its rare runs with what came just before. */
function order(bodies) {
  const runs = new Map();
  const runsOf = bodies.map((body) => {
    const texts = new Set(Array.from(body.subarray(RUN - 1), (_, at) => body.toString("latin1", at, at + RUN)));
    return [...texts].map((text) => {
      const run = runs.get(text) ?? { users: 0, seenAt: -Infinity };
      runs.set(text, run);
      run.users += 1;
      return run;
    });
  }).map((own) => own.filter((run) => run.users > 1));

  const [left, ordered] = [new Set(bodies.keys()), []];
  let length = 0;
  const worth = ({ users, seenAt }) => (length - seenAt < WINDOW ? HALF_DISTANCE / (HALF_DISTANCE + length - seenAt) / Math.sqrt(users) : 0);
  while (left.size > 0) {
    const scores = [...left].map((place) => [runsOf[place].reduce((sum, run) => sum + worth(run), 0) / (runsOf[place].length + RUN), place]);
    const [, best] = scores.reduce((one, other) => (other[0] > one[0] ? other : one));
    left.delete(best);
    ordered.push(best);
    length += bodies[best].length;
    for (const run of runsOf[best]) run.seenAt = length;
  }
  return ordered;
}

const leb = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...leb(value >> 7)]);
const sized = (bytes) => [...leb(bytes.length), ...bytes];

const { imports, bodies } = parse(fs.readFileSync(process.argv[2]));
const ordered = order(bodies);
const names = bodies.flatMap((_, place) => [...leb(imports + place), ...sized(Buffer.from(`f${String(ordered.indexOf(place)).padStart(6, "0")}`))]);
fs.appendFileSync(process.argv[2], Buffer.from([0, ...sized([...sized(Buffer.from("name")), 1, ...sized([...leb(bodies.length), ...names])])]));
