import { look, script, textWidth } from "./look.js";

export async function run(adapt) {
  await script("/engines/phaser/dist/phaser.min.js");
  const failed = [];
  function preload() {
    const { load } = (adapt(this), this);
    load.on("loaderror", (file) => failed.push(file.key));
    load.image("red", "art/red.png").image("absent", "absent.png").svg("shape", "art/shape.svg");
    load.spritesheet("hero", "art/hero@2x.png", { frameWidth: 4 }).atlas("tiles", "art/tiles.png", "sprites/tiles.json");
    load.bitmapFont("letters", "art/red.png", "art/letters.fnt").font("Kenney", "Kenney.ttf").tilemapTiledJSON("pond", "maps/pond.tmj");
    load.json("data", "data.json").text("note", "note.txt").binary("bytes", "beep.wav").script("classic", "classic.js");
    load.audio("beep", "beep.wav").video("clip", "clip.webm", true).pack("pack", "pack.json");
  }
  const scene = await new Promise((resolve) => {
    const create = function () {
      resolve(this);
    };
    new Phaser.Game({ type: Phaser.CANVAS, width: 16, height: 16, banner: false, scene: { preload, create } });
  });
  const { load, cache, textures } = scene;
  await new Promise((resolve) => load.setBaseURL("art/").image("based", "blue.png").once("complete", resolve).start());
  load.imageLoadType = "HTMLImageElement";
  await new Promise((resolve) => load.setBaseURL(`${location.origin}${location.pathname}`).setPath("art").image("element", "blue.png").once("complete", resolve).start());
  const video = scene.add.video(0, 0, "clip");
  await new Promise((resolve) => video.once("complete", resolve).play());
  return {
    failed,
    textures: ["red", "shape", "hero", "tiles", "based", "element", "packed"].map((key) => [look(textures.get(key).getSourceImage()), textures.get(key).getFrameNames()]),
    data: [cache.json.get("data"), cache.text.get("note"), cache.binary.get("bytes").byteLength, cache.tilemap.get("pond").data.width, cache.bitmapFont.get("letters").data.size],
    media: [cache.audio.get("beep").duration, cache.video.get("clip").url, video.video.videoWidth, textWidth("Kenney"), globalThis.classic],
  };
}
