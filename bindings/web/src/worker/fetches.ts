// The bundles that are being fetched. Loads that need the same one share its fetch.

/** Enough to fill an HTTP/2 connection with small files. The rest wait here, where a later load can overtake them. */
const AT_ONCE = 48;

interface Fetch {
  priority: number;
  listeners: Set<(share: number) => void>;
  abort: AbortController;
  start?: () => void;
  done: Promise<void>;
}

/** `report` takes how much of it has arrived, from 0 to 1. */
type Work = (signal: AbortSignal, priority: number, report: (share: number) => void) => Promise<unknown>;

export class Fetches {
  readonly #all = new Map<string, Fetch>();
  #running = 0;

  constructor(readonly onIdle: () => void) {}

  has(key: string): boolean {
    return this.#all.has(key);
  }

  /** Waits for the fetch named `key`, which does `work` if it is new. It is given up once no one waits for it. */
  async join(key: string, work: Work, priority: number, signal: AbortSignal, report: (share: number) => void): Promise<void> {
    signal.throwIfAborted();
    const fetch = this.#all.get(key) ?? this.#add(key, work, priority);
    fetch.priority = Math.max(fetch.priority, priority);
    fetch.listeners.add(report);
    const leave = (): void => {
      fetch.listeners.delete(report);
      if (fetch.listeners.size > 0) return;
      this.#all.delete(key);
      fetch.abort.abort();
      fetch.start?.();
    };
    signal.addEventListener("abort", leave);
    this.#startMore();
    await fetch.done.finally(() => signal.removeEventListener("abort", leave));
    signal.throwIfAborted();
  }

  #add(key: string, work: Work, priority: number): Fetch {
    const fetch: Fetch = { priority, listeners: new Set(), abort: new AbortController(), done: Promise.resolve() };
    const started = new Promise<void>((resolve) => {
      fetch.start = () => {
        fetch.start = undefined;
        this.#running += 1;
        resolve();
      };
    });
    const report = (share: number): void => fetch.listeners.forEach((listener) => listener(share));
    fetch.done = started.then(async () => void (await work(fetch.abort.signal, fetch.priority, report))).finally(() => {
      if (this.#all.get(key) === fetch) this.#all.delete(key);
      this.#running -= 1;
      this.#startMore();
      if (this.#running === 0) this.onIdle();
    });
    this.#all.set(key, fetch);
    return fetch;
  }

  #startMore(): void {
    while (this.#running < AT_ONCE) {
      let next: Fetch | undefined;
      for (const fetch of this.#all.values()) if (fetch.start && fetch.priority > (next?.priority ?? -Infinity)) next = fetch;
      if (!next) return;
      next.start?.();
    }
  }
}
