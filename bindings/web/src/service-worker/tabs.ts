// Finds the tab that a request belongs to, and asks its worker.

import { type Answer, LOCK_PREFIX, type Question, channelName, lockName } from "../serving.js";

declare const self: ServiceWorkerGlobalScope;

/** By the ids of the tabs, and of their workers and frames. The locks can always fill it again. */
const known = new Map<string, Tab>();

class Tab {
  readonly #channel: BroadcastChannel;
  readonly #waiting = new Map<string, (answer: Partial<Answer>) => void>();
  #hasEnded = false;

  constructor(id: string) {
    this.#channel = new BroadcastChannel(channelName(id));
    this.#channel.onmessage = ({ data }: MessageEvent<Answer>) => this.#waiting.get(data.id)?.(data);
    // The lock comes free when the game is closed.
    void navigator.locks.request(lockName(id, id), () => {
      this.#hasEnded = true;
      this.#channel.close();
      known.forEach((tab, client) => tab === this && known.delete(client));
      this.#waiting.forEach((resolve) => resolve({}));
    });
  }

  async ask(question: Omit<Question, "id">): Promise<Partial<Answer>> {
    if (this.#hasEnded) return {};
    const id = crypto.randomUUID();
    this.#channel.postMessage({ ...question, id });
    return new Promise<Partial<Answer>>((resolve) => this.#waiting.set(id, resolve)).finally(() => this.#waiting.delete(id));
  }
}

/** Nothing, for a page that has not called `intercept`. */
export async function tabOf({ request, clientId }: FetchEvent): Promise<Tab | undefined> {
  if (request.destination === "document") return undefined;
  const isFrame = request.mode === "navigate";
  if (!isFrame && known.has(clientId)) return known.get(clientId);

  const { held = [] } = await navigator.locks.query();
  const locks = held.filter(({ name, mode }) => mode === "shared" && name?.startsWith(LOCK_PREFIX)).map(({ name = "" }) => name.split(" ").slice(-2));
  const owners = new Map(locks.filter(([, tab]) => locks.some(([client]) => client === tab)) as [string, string][]);
  if (owners.size === 0) return undefined;
  const client = isFrame ? undefined : await self.clients.get(clientId);
  const sure = client && (owners.get(client.id) ?? owners.get(client.url));
  const id = sure ?? (await likelyOwner(owners, client, isFrame ? request.referrer : undefined));
  if (!id) return undefined;
  const tab = known.get(id) ?? new Tab(id);
  known.set(id, tab);
  if (client) known.set(client.id, tab);
  return tab;
}

/** For a frame that is being opened, a shared worker or a blank frame: the fitting tab that had the focus last. */
async function likelyOwner(owners: Map<string, string>, client?: Client, referrer?: string): Promise<string | undefined> {
  if (client ? client.type === "window" && client.url.startsWith("http") : !referrer) return undefined;
  const pages = await self.clients.matchAll();
  return pages.flatMap((page) => (referrer && page.url.split("#")[0] !== referrer ? [] : (owners.get(page.id) ?? [])))[0];
}
