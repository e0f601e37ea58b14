export default { build: { rollupOptions: { input: ["three.html", "phaser.html", "pixi.html"] } } };
