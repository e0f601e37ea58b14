// One mount's files. The module reads them at once; they reach the browser's private file system later, in order.

import type { Origin } from "../protocol.js";
import { openFolder } from "../storage.js";

/** Files here are unfinished, and are never stored. */
const SCRATCH = /^\.baler\/(downloads\/|demand\/|staging\/|starts\.next)/;

/** A page asks for a bundle's files one by one, so a bundle that was read stays in memory for so many milliseconds. */
const KEEP = 3000;

/** A file is in memory while it is written, and then a `Blob`. A handle has yet to be made ready. */
type Entry = Uint8Array<ArrayBuffer>[] | Blob | FileSystemFileHandle;

export class Store {
  readonly #files = new Map<string, Entry>();
  readonly #recent = new Map<Blob, Promise<ArrayBuffer | undefined>>();
  #folder?: FileSystemDirectoryHandle;
  #writes: Promise<void> = Promise.resolve();

  /** Whether the game stays on its release, whatever an update stores. */
  isPinned = false;

  /** With no `name`, nothing is ever stored. */
  constructor(readonly origin: Origin, readonly name = "") {}

  /** A plain build is for development, where the game should see each change. */
  pin(): void {
    this.isPinned = this.origin.kind === "site";
  }

  get isStored(): boolean {
    return this.#folder !== undefined;
  }

  /** Sees what other tabs have stored since, and makes all but the bundles ready. */
  async refresh(): Promise<void> {
    await this.#writes;
    try {
      this.#folder = await openFolder(this.name);
      const stored = new Map<string, FileSystemFileHandle>();
      for await (const [name, handle] of this.#folder.entries()) stored.set(decodeURIComponent(name), handle as FileSystemFileHandle);
      for (const [path, entry] of this.#files) if (isStored(entry) && !stored.has(path)) this.#files.delete(path);
      // What could not be stored here is newer than what was.
      for (const [path, handle] of stored) if (isStored(this.#files.get(path) ?? handle)) this.#files.set(path, handle);
    } catch {
      this.#folder = undefined;
    }
    await Promise.all(this.list("").filter((path) => !path.startsWith("bundles/")).map((path) => this.ready(path)));
  }

  /** Sees what another tab has stored in one file since. */
  async reload(path: string): Promise<void> {
    await this.#writes;
    const file = await this.#folder?.getFileHandle(encodeURIComponent(path)).then((handle) => handle.getFile()).catch(() => undefined);
    if (file && isStored(this.#files.get(path) ?? file)) this.#files.set(path, file);
  }

  /** Says whether there is such a file. */
  async ready(path: string): Promise<boolean> {
    const entry = this.#files.get(path);
    if (entry && "getFile" in entry) {
      const file = await entry.getFile().catch(() => undefined);
      if (this.#files.get(path) !== entry) return this.ready(path);
      if (file) this.#files.set(path, file);
      else this.#files.delete(path);
    }
    return this.#files.has(path);
  }

  /** Calls `use` with a stored file in memory. One read of all of it is far quicker than one for each frame. */
  async withWhole<T>(path: string, use: () => T, isNeededAgain: boolean): Promise<T> {
    const entry = this.#files.get(path);
    if (!(entry instanceof Blob)) return use();
    const reading = this.#recent.get(entry) ?? entry.arrayBuffer().catch(() => undefined);
    if (isNeededAgain && !this.#recent.has(entry)) {
      this.#recent.set(entry, reading);
      setTimeout(() => this.#recent.delete(entry), KEEP);
    }
    const bytes = await reading;
    if (!bytes || this.#files.get(path) !== entry) return use();
    this.#files.set(path, [new Uint8Array(bytes)]);
    try {
      return use();
    } finally {
      this.#files.set(path, entry);
    }
  }

  /** Waits until all that has its name is stored. */
  flush(): Promise<void> {
    return this.#writes;
  }

  size(path: string): number {
    const entry = this.#entry(path);
    return entry instanceof Blob ? entry.size : entry.reduce((sum, piece) => sum + piece.length, 0);
  }

  read(path: string, start: number, end: number): Uint8Array<ArrayBuffer> {
    const entry = this.#entry(path);
    if (entry instanceof Blob) return new Uint8Array(new FileReaderSync().readAsArrayBuffer(entry.slice(start, end)));
    if (entry.length !== 1) entry.splice(0, entry.length, joined(entry));
    return entry[0].subarray(start, end);
  }

  /** A whole file, if it can be read. */
  bytesOf(path: string): Promise<Uint8Array | undefined> {
    return this.ready(path).then(() => this.read(path, 0, this.size(path))).catch(() => undefined);
  }

  append(path: string, bytes: Uint8Array): void {
    const entry = this.#files.get(path);
    if (Array.isArray(entry)) entry.push(bytes.slice());
    else this.#files.set(path, [bytes.slice()]);
  }

  rename(from: string, to: string): void {
    const pieces = this.#entry(from);
    this.#files.delete(from);
    this.#files.set(to, pieces);
    if (SCRATCH.test(to) || !Array.isArray(pieces)) return;
    this.#writes = this.#writes.then(async () => {
      // With no storage, or no room in it, the browser keeps the file for this visit.
      const blob = await this.#write(to, pieces).catch(() => new Blob(pieces));
      if (this.#files.get(to) === pieces) this.#files.set(to, blob);
    });
  }

  remove(path: string): void {
    if (!this.#files.delete(path) || SCRATCH.test(path)) return;
    this.#writes = this.#writes.then(() => this.#folder?.removeEntry(encodeURIComponent(path))).catch(() => undefined);
  }

  list(prefix: string): string[] {
    return [...this.#files.keys()].filter((path) => path.startsWith(prefix));
  }

  /** Frees what fetches that were given up have left. No fetch may be running. */
  clearScratch(): void {
    for (const path of this.list(".baler/demand/")) this.#files.delete(path);
  }

  #entry(path: string): Blob | Uint8Array<ArrayBuffer>[] {
    const entry = this.#files.get(path);
    if (!entry || "getFile" in entry) throw new Error("it is not stored");
    return entry;
  }

  /** A write that is cut short leaves a file that fails its checks, and is fetched again. */
  async #write(path: string, pieces: Uint8Array<ArrayBuffer>[]): Promise<Blob> {
    if (!this.#folder) throw new Error("there is no storage");
    const handle = await this.#folder.getFileHandle(encodeURIComponent(path), { create: true });
    const access = await handle.createSyncAccessHandle();
    try {
      let size = 0;
      for (const piece of pieces) {
        if (access.write(piece, { at: size }) !== piece.length) throw new Error("the storage is full");
        size += piece.length;
      }
      access.truncate(size);
      access.close();
    } catch (error) {
      access.close();
      await this.#folder.removeEntry(handle.name);
      throw error;
    }
    return handle.getFile();
  }
}

function isStored(entry: Entry): boolean {
  return entry instanceof File || "getFile" in entry;
}

function joined(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
  return whole;
}
