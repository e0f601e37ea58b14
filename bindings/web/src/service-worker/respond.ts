// Makes the reply that a web server would give for a file.

import type { Answer } from "../serving.js";

/** Unity names the files so that it expects a server to send with a `Content-Encoding`. */
const ENCODED = /\.(data|wasm|framework\.js|symbols\.json)\.(gz|br)$/;

/** Nothing, if only the host can give it. */
export async function respond(request: Request, name: string, { blob, total, isIsolated }: Partial<Answer>): Promise<Response | undefined> {
  if (!blob) return undefined;
  const headers = new Headers({ "content-type": blob.type });
  // A page that is isolated for the sake of threads starts only workers and frames that say this.
  if (isIsolated) headers.set("cross-origin-embedder-policy", "require-corp");
  const [, kind, encoding] = name.match(ENCODED) ?? [];
  // Other games unpack files of such names by themselves.
  if (encoding && (await blob.slice(0, 256).text()).includes("UnityWeb")) {
    headers.set("content-type", kind === "wasm" ? "application/wasm" : kind === "framework.js" ? "text/javascript" : blob.type);
    return decoded(blob, encoding === "gz" ? "gzip" : "brotli", headers);
  }

  const [, first, last] = request.headers.get("range")?.match(/^bytes=(?=-?\d)(\d*)-(\d*)$/) ?? [];
  const isPart = first !== undefined;
  // A player that gets less than it asked for asks for the rest.
  const [offset, size] = total ? [Number(first), total] : [0, blob.size];
  const [start, end] = first === "" ? [Math.max(0, size - Number(last)), size] : [Number(first ?? 0), Math.min(offset + blob.size, last ? Number(last) + 1 : Infinity)];
  if (isPart && start >= end) return new Response(null, { status: 416, headers: { "content-range": `bytes */${size}` } });
  if (isPart) headers.set("content-range", `bytes ${start}-${end - 1}/${size}`);
  headers.set("content-length", String(end - start));
  headers.set("accept-ranges", "bytes");
  return new Response(request.method === "HEAD" ? null : isPart ? blob.slice(start - offset, end - offset, blob.type) : blob, { status: isPart ? 206 : 200, statusText: isPart ? "Partial Content" : "OK", headers });
}

/** A browser does not decode what a service worker gives it, and not every browser offers Brotli to scripts. */
function decoded(blob: Blob, format: string, headers: Headers): Response | undefined {
  try {
    return new Response(blob.stream().pipeThrough(new DecompressionStream(format as CompressionFormat)), { headers });
  } catch {
    return undefined;
  }
}
