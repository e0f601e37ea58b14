// Makes the reply that a web server would give for a file.

/** Unity names the files so that it expects a server to send with a `Content-Encoding`. */
const ENCODED = /\.(data|wasm|framework\.js|symbols\.json)\.(gz|br)$/;

/** Nothing, if only the host can give it. */
export function respond(request: Request, name: string, blob: Blob, isIsolated = false): Response | undefined {
  const headers = new Headers({ "content-type": blob.type });
  // A page that is isolated for the sake of threads starts only workers and frames that say this.
  if (isIsolated) headers.set("cross-origin-embedder-policy", "require-corp");
  const [, kind, encoding] = name.match(ENCODED) ?? [];
  if (encoding) {
    headers.set("content-type", kind === "wasm" ? "application/wasm" : kind === "framework.js" ? "text/javascript" : blob.type);
    return decoded(blob, encoding === "gz" ? "gzip" : "brotli", headers);
  }

  const [, first, last] = request.headers.get("range")?.match(/^bytes=(?=-?\d)(\d*)-(\d*)$/) ?? [];
  const isPart = first !== undefined;
  const [start, end] = first === "" ? [Math.max(0, blob.size - Number(last)), blob.size] : [Number(first ?? 0), Math.min(blob.size, last ? Number(last) + 1 : Infinity)];
  if (isPart && start >= end) return new Response(null, { status: 416, headers: { "content-range": `bytes */${blob.size}` } });
  if (isPart) headers.set("content-range", `bytes ${start}-${end - 1}/${blob.size}`);
  headers.set("content-length", String(end - start));
  headers.set("accept-ranges", "bytes");
  return new Response(request.method === "HEAD" ? null : blob.slice(start, end, blob.type), { status: isPart ? 206 : 200, statusText: isPart ? "Partial Content" : "OK", headers });
}

/** A browser does not decode what a service worker gives it, and not every browser offers Brotli to scripts. */
function decoded(blob: Blob, format: string, headers: Headers): Response | undefined {
  try {
    return new Response(blob.stream().pipeThrough(new DecompressionStream(format as CompressionFormat)), { headers });
  } catch {
    return undefined;
  }
}
