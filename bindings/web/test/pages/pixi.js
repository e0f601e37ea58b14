import { Assets } from "/engines/pixi.js/dist/pixi.min.mjs";
import { look, textWidth, watch } from "./look.js";

export async function run(adapt) {
  adapt(Assets);
  await Assets.init({ manifest: { bundles: [{ name: "ui", assets: [{ alias: "blue", src: "art/blue.{png,jpg}" }] }] }, texturePreference: { format: ["png"] } });
  const describe = (texture) => [texture.width, texture.source.resolution, texture.label, look(texture.source.resource)];
  const [hero, shape, sheet, font, data, text, video, letters] = await Promise.all(
    ["art/hero@2x.png", "art/shape.svg", "sprites/tiles.json", "Kenney.ttf", "data.json", "note.txt", { src: "clip.webm", data: { autoPlay: false } }, "art/letters.fnt"].map((it) => Assets.load(it)),
  );
  const seen = {
    textures: [hero, shape, sheet.textures.grass, (await Assets.loadBundle("ui")).blue, letters.pages[0].texture].map(describe),
    font: [font.family, font.status, textWidth("Kenney")],
    video: await watch(video.source.resource),
    absent: await Assets.load("absent.png").catch((error) => /absent\.png.*404/s.test(error.message)),
  };
  await Assets.unload(["art/hero@2x.png", "Kenney.ttf"]);
  return { ...seen, data, text, unloaded: [hero.destroyed, textWidth("Kenney")], again: describe(await Assets.load("art/hero@2x.png")) };
}
