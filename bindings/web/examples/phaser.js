import { useBaler } from "baler-web/phaser";
import Phaser from "phaser";
import { done, game } from "./game.js";

function preload() {
  useBaler(this, game);
  this.load.tilemapTiledJSON("pond", "maps/pond.tmj");
  this.load.image("tiles", "art/tiles.png");
}

function create() {
  const map = this.make.tilemap({ key: "pond" });
  map.createLayer("ground", map.addTilesetImage("tiles"));
  this.game.events.once("postrender", done);
}

new Phaser.Game({ width: 160, height: 160, banner: false, audio: { noAudio: true }, scene: { preload, create } });
