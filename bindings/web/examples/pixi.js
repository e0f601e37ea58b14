import { useBaler } from "baler-web/pixi";
import { Application, Assets, Sprite } from "pixi.js";
import { done, game } from "./game.js";

// PixiJS never starts if a bundle awaits it at the top level.
async function start() {
  const app = new Application();
  await app.init({ width: 160, height: 160 });
  useBaler(Assets, game);
  const sheet = await Assets.load("sprites/tiles.json");

  app.stage.addChild(new Sprite({ texture: sheet.textures.grass, x: 32, y: 32, scale: 3 }));
  app.render();
  document.body.append(app.canvas);
  done();
}
start();
