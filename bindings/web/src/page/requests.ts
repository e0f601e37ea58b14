// Wraps the browser's ways to request a URL, so that claimed URLs get their content from a game.
//
// The engine sees only its own URLs, so all that it derives from them stays the same.

import { absolute, contentOf } from "./sources.js";

/** The elements that still wait for their content, each with the URL that it was given. */
const elements = new WeakMap<Element, { href: string; ready?: Promise<void> }>();
/** A video reads its URL for as long as it lives. */
const revoker = new FinalizationRegistry<string>((url) => URL.revokeObjectURL(url));
/** It fails to load, whatever reads it. */
const BROKEN = "blob:broken";

let isWrapped = false;

export function wrapRequests(): void {
  if (isWrapped) return;
  isWrapped = true;
  wrapFetch();
  wrapXhr();
  wrapFonts();
  for (const { prototype } of [HTMLImageElement, HTMLMediaElement, HTMLSourceElement, HTMLScriptElement]) wrapUrl(prototype, "src");
  wrapUrl(HTMLLinkElement.prototype, "href");
  waitIn(HTMLImageElement.prototype, "decode");
  waitIn(HTMLMediaElement.prototype, "play");
  wrapGetter(HTMLImageElement.prototype, "complete", (image, isComplete) => isComplete && !elements.get(image)?.ready);
}

/** What to request in place of `url`: a `blob:` URL that lasts as long as `owner`, or `url` itself. */
async function standIn(url: string, content: Promise<Blob | undefined>, owner: object): Promise<string> {
  try {
    const blob = await content;
    if (!blob) return url;
    const made = URL.createObjectURL(blob);
    revoker.register(owner, made);
    return made;
  } catch (error) {
    console.error(error);
    return BROKEN;
  }
}

function wrapFetch(): void {
  const plain = fetch;
  globalThis.fetch = async (input, init) => {
    const request = input instanceof Request ? input : undefined;
    const url = request?.url ?? String(input);
    const blob = /^get$/i.test(init?.method ?? request?.method ?? "GET") && (await contentOf(url));
    if (!blob) return plain(input, init);
    // The browser then deals with `Range` and the signal.
    const made = URL.createObjectURL(blob);
    const options = { headers: init?.headers ?? request?.headers, signal: init?.signal ?? request?.signal };
    const response = await plain(made, options).finally(() => URL.revokeObjectURL(made));
    return Object.defineProperty(response, "url", { value: absolute(url) });
  };
}

function wrapXhr(): void {
  const { prototype } = XMLHttpRequest;
  const { open, send, abort } = prototype;
  const opened = new WeakMap<XMLHttpRequest, { url: string; content: Promise<Blob | undefined> }>();
  prototype.open = function (this: XMLHttpRequest, ...values: [string, string | URL, boolean?]) {
    const [method, url, isAsync = true] = values;
    const content = isAsync && /^get$/i.test(method) && contentOf(url);
    if (content) opened.set(this, { url: String(url), content });
    else opened.delete(this);
    Reflect.apply(open, this, values);
  };
  prototype.send = function (body) {
    const request = opened.get(this);
    if (!request) return send.call(this, body);
    void standIn(request.url, request.content, this).then((url) => {
      if (opened.get(this) !== request) return;
      if (url !== request.url) {
        open.call(this, "GET", url, true);
        this.addEventListener("loadend", () => URL.revokeObjectURL(url), { once: true });
      }
      send.call(this);
    });
  };
  prototype.abort = function () {
    opened.delete(this);
    abort.call(this);
  };
}

/** A font's source is fixed when it is made, so a twin with the real content takes its place. */
function wrapFonts(): void {
  const twins = new WeakMap<FontFace, Promise<FontFace>>();
  globalThis.FontFace = new Proxy(FontFace, {
    construct(Plain, [family, source, descriptors]: ConstructorParameters<typeof FontFace>) {
      const face = new Plain(family, source, descriptors);
      const [whole, , url] = (typeof source === "string" && source.match(/url\((["']?)(.+?)\1\)/)) || [];
      const content = url && contentOf(url);
      if (!content) return face;
      const made = standIn(url, content, face).then((other) => {
        const twin = new Plain(family, String(source).replace(whole as string, () => `url(${JSON.stringify(other)})`), descriptors);
        Object.defineProperty(face, "status", { get: () => twin.status });
        return twin;
      });
      twins.set(face, made);
      const after = (then: (twin: FontFace) => Promise<unknown>) => () => made.then(then).then(() => face);
      return Object.defineProperties(face, { load: { value: after((twin) => twin.load()) }, loaded: { get: after((twin) => twin.loaded) } });
    },
  });
  const fonts = document.fonts as unknown as Record<"add" | "delete", (face: FontFace) => unknown>;
  for (const name of ["add", "delete"] as const) {
    const plain = fonts[name].bind(fonts);
    fonts[name] = (face) => (twins.get(face)?.then(plain) ? name === "delete" || fonts : plain(face));
  }
}

function wrapUrl(prototype: Element, key: string): void {
  const { get, set } = Object.getOwnPropertyDescriptor(prototype, key) as Required<PropertyDescriptor>;
  Object.defineProperty(prototype, key, {
    get(this: Element) {
      return elements.get(this)?.href ?? get.call(this);
    },
    set(this: Element, url: string) {
      const isImage = this instanceof HTMLImageElement;
      const content = contentOf(url, isImage);
      elements.delete(this);
      if (!content) return set.call(this, url);
      // A `source` that has no URL yet makes its video report an error.
      const hush = (event: Event): void => event.stopImmediatePropagation();
      this.addEventListener("error", hush, true);
      const entry: { href: string; ready?: Promise<void> } = { href: absolute(url) };
      entry.ready = standIn(url, content, this).then((other) => {
        this.removeEventListener("error", hush, true);
        entry.ready = undefined;
        if (elements.get(this) !== entry) return;
        if (isImage) this.addEventListener("load", () => URL.revokeObjectURL(other), { once: true });
        set.call(this, other);
        if (this.parentNode instanceof HTMLMediaElement) this.parentNode.load();
      });
      elements.set(this, entry);
    },
  });
}

/** Makes a method wait until its element, and the sources in it, have their content. */
function waitIn<Key extends string>(prototype: Element & Record<Key, () => Promise<void>>, key: Key): void {
  const plain: () => Promise<void> = prototype[key];
  (prototype as Record<Key, () => Promise<void>>)[key] = function (this: Element) {
    const waits = [this, ...Array.from(this.children)].flatMap((element) => elements.get(element)?.ready ?? []);
    return waits.length > 0 ? Promise.all(waits).then(() => plain.call(this)) : plain.call(this);
  };
}

function wrapGetter(prototype: Element, key: string, change: (element: Element, value: unknown) => unknown): void {
  const { get } = Object.getOwnPropertyDescriptor(prototype, key) as Required<PropertyDescriptor>;
  Object.defineProperty(prototype, key, {
    get(this: Element) {
      return change(this, get.call(this));
    },
  });
}
