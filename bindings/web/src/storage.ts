// Where a mount's files lie in the browser's private file system.

import type { Origin } from "./protocol.js";

/** Games of many makers may share an origin, so the key tells apart those that have chosen the same name. */
export function storageName(name: string, publicKey: string | string[] = []): string {
  return `${[publicKey].flat()[0]?.match(/[0-9a-f]{16}/i)?.[0].toLowerCase() ?? ""}-${encodeURIComponent(name)}`;
}

export function folderName({ url, kind, channel, keys, storage }: Origin): string {
  // A token in the query must not cost a player what they have stored.
  const place = storage ? storageName(storage, keys) : url.split("?")[0].replace(/\/+$/, "");
  return encodeURIComponent(`${kind} ${channel} ${place}`).slice(-200);
}

export async function openFolder(name: string): Promise<FileSystemDirectoryHandle> {
  const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("baler", { create: true });
  return root.getDirectoryHandle(name, { create: true });
}
