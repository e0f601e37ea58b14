// Saves round trips: the page fetches the small files that describe a build while the worker and the module load.
//
// It only guesses what the module will ask for. The module checks these files as it checks all others.

import type { Connection } from "./connection.js";
import type { Origin } from "./protocol.js";
import { folderName, openFolder } from "./storage.js";

const POINTER = "current.baler";
/** Where a catalogue has the hash of its manifest's file. */
const MANIFEST_HASH = [12, 28];
/** A longer file is left to the worker, which can resume it. */
const MAX_SIZE = 1 << 20;
const TIMEOUT = 10_000;

/** Gives the file that another names, if any. */
type Link = (bytes: ArrayBuffer) => string | undefined;

/** Asks what is newest and, on a first visit, follows that to the manifest. `hints` are files that such a visit needs. */
export async function fetchEarly(origin: Origin, connection: Connection, hints?: string[][]): Promise<void> {
  if (origin.kind === "file" || origin.isAuthorized) return;
  const isSite = origin.kind === "site";
  const links: Link[] = hints ? [] : isSite ? [fieldLink("catalogue"), catalogueLink] : [fieldLink("manifest")];
  const isStored = openFolder(folderName(origin)).then((folder) => folder.getFileHandle(POINTER)).then(() => true, () => false);
  const locate = (file: string): URL => {
    const url = new URL(origin.url);
    url.pathname = `${url.pathname.replace(/\/+$/, "")}/${file}`;
    return url;
  };
  if (hints) void isStored.then((is) => is || connection.tell("fetchAhead", [hints.map((files) => files.map((file) => locate(file).href))]));
  const follow = async (file: string, cache: RequestCache): Promise<void> => {
    const url = locate(file);
    connection.tell("expectEarly", [url.href]);
    const bytes = await fetchSmall(url, cache).catch(() => undefined);
    const next = bytes && !(await isStored) && links.shift()?.(bytes);
    // The worker must expect the next file before it can learn of it from this one.
    if (next) void follow(next, "no-store");
    connection.tell("giveEarly", [url.href, bytes]);
  };
  await follow(isSite ? `channels/${origin.channel}.release` : POINTER, "no-cache");
}

async function fetchSmall(url: URL, cache: RequestCache): Promise<ArrayBuffer | undefined> {
  const response = await fetch(url, { cache, signal: AbortSignal.timeout(TIMEOUT) });
  if (response.ok && Number(response.headers.get("content-length")) <= MAX_SIZE) return response.arrayBuffer();
  await response.body?.cancel();
}

function fieldLink(field: string): Link {
  return (text) => {
    const hash = new TextDecoder().decode(text).match(`\n${field} ([0-9a-f]{32})`)?.[1];
    return hash && `${field}s/${hash}.${field}`;
  };
}

function catalogueLink(catalogue: ArrayBuffer): string {
  const bytes = [...new Uint8Array(catalogue.slice(...MANIFEST_HASH))];
  return `manifests/${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}.zmanifest`;
}
