// A slow line, which all of a server's replies share.

import { setTimeout as sleep } from "node:timers/promises";

/** Each reply takes 50 ms more, and the line carries 20 Mbit/s. */
export const [DELAY, BYTES_PER_MS] = [50, 2500];
const PIECE = 16_384;

let freeAt = 0;

export async function sendSlowly(response, status, headers, body) {
  await sleep(DELAY);
  response.writeHead(status, { ...headers, "content-length": body.length });
  for (let at = 0; at < body.length; at += PIECE) {
    const piece = body.subarray(at, at + PIECE);
    freeAt = Math.max(freeAt, performance.now()) + piece.length / BYTES_PER_MS;
    if (freeAt - performance.now() > 3) await sleep(freeAt - performance.now() - 3);
    response.write(piece);
  }
  response.end();
}
