// A page with no engine.

import { event, look, script, textWidth, watch } from "./look.js";

const add = (tag, values) => document.body.appendChild(Object.assign(document.createElement(tag), values));

async function reply(url, options) {
  const response = await fetch(url, options);
  return [response.status, response.url, response.ok && response.headers.get("content-type"), response.headers.get("content-range"), [...(await response.bytes()).slice(0, 20)]];
}

/** What scripts request, which works even without a service worker. */
export async function scripted() {
  const [image, request, face] = [Object.assign(new Image(), { src: "art/red.png" }), new XMLHttpRequest(), new FontFace("Made", "url(Kenney.ttf)")];
  await image.decode();
  request.open("GET", "note.txt");
  request.send();
  await event(request, "load");
  document.fonts.add(await face.load());
  await script("classic.js");
  const { instance } = await WebAssembly.instantiateStreaming(fetch("empty.wasm"));
  return {
    replies: await Promise.all([reply("data.json?v=2"), reply("art/shape.svg"), reply("beep.wav", { headers: { range: "bytes=8-11" } }), reply("absent.txt")]),
    media: [look(image), await watch(add("video", { src: "clip.webm" })), textWidth("Made")],
    code: [request.responseText, globalThis.classic, Object.keys(instance.exports)],
  };
}

export async function run() {
  const first = await scripted();
  await event(add("link", { rel: "stylesheet", href: "style/main.css" }), "load");
  await document.fonts.load("10px Styled", "\uea60");
  document.body.insertAdjacentHTML("beforeend", "<img src='art/blue.png'><audio src='beep.wav'></audio><iframe src='frame.html'></iframe>");
  const [image, audio, frame] = ["img", "audio", "iframe"].map((tag) => document.querySelector(tag));
  await Promise.all([event(image, "load"), event(audio, "canplaythrough"), event(frame, "load")]);
  const inline = URL.createObjectURL(new Blob([`fetch("${new URL("note.txt", location.href)}").then((it) => it.text()).then(postMessage)`]));
  const workers = await Promise.all(["worker.js", inline].map(async (url) => (await event(new Worker(url), "message")).data));
  return {
    ...first,
    workers,
    styled: [getComputedStyle(document.body).color, textWidth("Styled")],
    markup: [look(image), audio.duration, audio.seekable.end(0), look(frame.contentDocument.querySelector("img"))],
    more: [(await import(new URL("module.js", location.href))).default, await reply("beep.wav", { headers: { range: "bytes=800-" } })],
  };
}
