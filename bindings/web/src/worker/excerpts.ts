// Completes a bundle of which an excerpt is stored, so that no byte is fetched twice.

/** The three numbers at the start of an excerpt's file. */
const HEAD = 24;

/** A bundle's file in order: bytes that are here, and ranges to fetch. The module checks all of it. */
export type Pieces = (Uint8Array | [start: number, end: number])[];

/** Nothing, if the excerpt is damaged. */
export function piecesAround(excerpt: Uint8Array): Pieces | undefined {
  if (excerpt.length < HEAD) return undefined;
  const head = new DataView(excerpt.buffer, excerpt.byteOffset);
  const [start, length, size] = [0, 8, 16].map((at) => Number(head.getBigUint64(at, true)));
  const [run, index] = [excerpt.subarray(HEAD, HEAD + length), excerpt.subarray(HEAD + length)];
  if (run.length < length || start + length + index.length > size) return undefined;
  const pieces: Pieces = [[0, start], run, [start + length, size - index.length], index];
  return pieces.filter((piece) => !Array.isArray(piece) || piece[0] < piece[1]);
}
