// Keeps track of the ranges of a bundle's file that are here, so that no byte is fetched twice.

/** The three numbers at the start of an excerpt's file. */
const HEAD = 24;

/** Bytes of a bundle's file, each with its place. The first to be fetched are always those at the file's end. */
export type Held = [start: number, bytes: Uint8Array][];

/** A damaged excerpt does no harm, since the module checks all that it is given. */
export function heldIn(excerpt?: Uint8Array): Held {
  if (!excerpt || excerpt.length < HEAD) return [];
  const head = new DataView(excerpt.buffer, excerpt.byteOffset);
  const [start, length, size] = [0, 8, 16].map((at) => Number(head.getBigUint64(at, true)));
  const [run, index] = [excerpt.subarray(HEAD, HEAD + length), excerpt.subarray(HEAD + length)];
  return run.length < length || start + length + index.length > size ? [] : [[start, run], [size - index.length, index]];
}

/** A range, or the whole file, in order: bytes that are here, and ranges to fetch. */
export function piecesOf(held: Held, range?: string): (Uint8Array | string)[] {
  const [[lastStart, lastBytes]] = held.sort(([a], [b]) => a - b).slice(-1);
  const [first, last] = range?.match(/\d+/g)?.map(Number) ?? [0, lastStart + lastBytes.length - 1];
  const pieces = [];
  let at = first;
  for (const [start, bytes] of held) {
    if (start > last || start + bytes.length <= at) continue;
    if (start > at) pieces.push(`bytes=${at}-${start - 1}`);
    pieces.push(bytes.subarray(Math.max(0, at - start), last + 1 - start));
    at = start + bytes.length;
  }
  return at > last ? pieces : [...pieces, `bytes=${at}-${last}`];
}
