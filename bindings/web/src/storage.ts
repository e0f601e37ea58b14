// Where a mount's files lie in the browser's private file system.

import type { Origin } from "./protocol.js";

export function folderName({ url, kind, channel }: Origin): string {
  // A token in the query must not cost a player what they have stored.
  return encodeURIComponent(`${kind} ${channel} ${url.split("?")[0].replace(/\/+$/, "")}`).slice(-200);
}

export async function openFolder(name: string): Promise<FileSystemDirectoryHandle> {
  const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("baler", { create: true });
  return root.getDirectoryHandle(name, { create: true });
}
