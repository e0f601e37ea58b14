// Cooked assets, in other people's readers.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { validateBytes } from "gltf-validator";
import * as ktx from "ktx-parse";
import { PACKAGE, Studio, png } from "./rig.js";

const TARGETS = ["desktop", "mobile", "web", "webp", "basis"];

/** Builds the sample for each target, and as `source` with no rule. */
async function cooked(t) {
  const studio = await Studio.start(t);
  fs.cpSync(`${PACKAGE}/../../test-assets/cooking`, studio.path("project"), { recursive: true });
  for (const target of TARGETS) {
    studio.baler(`build project -o www/${target} --target ${target}`);
    studio.baler(`extract www/${target} -o ${target}`);
  }
  fs.rmSync(studio.path("project/baler.toml"));
  studio.baler("build project -o www/source");
  return studio;
}

test("the glTF validator finds no error, and ktx-parse reads each texture", async (t) => {
  const studio = await cooked(t);
  const read = (name) => new Uint8Array(fs.readFileSync(studio.path(name)));
  for (const target of TARGETS) {
    const { issues, info } = await validateBytes(read(`${target}/flag.gltf`), { externalResourceFunction: async (uri) => read(`${target}/${uri}`) });
    assert.deepEqual(issues.messages.filter((it) => it.severity === 0), [], target);
    assert.ok(info.hasSkins && info.hasMorphTargets && info.animationCount === 1, target);
  }
  const describe = (name) => {
    const { vkFormat, pixelWidth, levels, dataFormatDescriptor: [{ transferFunction }] } = ktx.read(read(name));
    return [vkFormat, transferFunction, pixelWidth, levels.map((level) => level.levelData.length)];
  };
  const [large, small] = [[1024, 256, 64, 16, 16, 16], [256, 64, 16, 16, 16]];
  assert.deepEqual(["desktop/wood.png", "desktop/bumps.png", "mobile/stone.jpg"].map(describe), [
    [ktx.VK_FORMAT_BC7_SRGB_BLOCK, ktx.KHR_DF_TRANSFER_SRGB, 32, large],
    [ktx.VK_FORMAT_BC7_UNORM_BLOCK, ktx.KHR_DF_TRANSFER_LINEAR, 16, small],
    [ktx.VK_FORMAT_ASTC_4x4_SRGB_BLOCK, ktx.KHR_DF_TRANSFER_SRGB, 32, large],
  ]);
});

test("three.js draws a cooked model like its source, in mid-animation, and the browser plays a cooked sound", async (t) => {
  const studio = await cooked(t);
  fs.symlinkSync(`${PACKAGE}/node_modules/three`, studio.path("www/three"));
  studio.write("www/index.html", '<!doctype html><link rel=icon href=data:,><script type=importmap>{"imports": {"three": "/three/build/three.module.js"}}</script>');
  const page = await studio.tab(await studio.browser());
  const look = (target) => page.evaluate(async (target) => {
    const modules = ["three", "/dist/three.js", ...["loaders/GLTFLoader", "loaders/KTX2Loader", "libs/meshopt_decoder.module"].map((it) => `/three/examples/jsm/${it}.js`)];
    const [THREE, { useBaler }, { GLTFLoader }, { KTX2Loader }, { MeshoptDecoder }] = await Promise.all(modules.map((it) => import(it)));
    const [game, renderer, camera] = [await open(`${target}/`), new THREE.WebGLRenderer({ preserveDrawingBuffer: true }), new THREE.PerspectiveCamera()];
    const loader = new GLTFLoader(new THREE.LoadingManager()).setKTX2Loader(new KTX2Loader().detectSupport(renderer)).setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations } = await useBaler(loader, game).loadAsync("flag.gltf");
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(animations[0]).play();
    mixer.setTime(0.3);
    camera.position.z = 4;
    const light = new THREE.DirectionalLight(0xffffff, 3);
    light.position.set(1, 1, 2);
    renderer.setSize(96, 96);
    renderer.render(new THREE.Scene().add(scene, light), camera);
    document.body.append(renderer.domElement);
    const pen = new OffscreenCanvas(96, 96).getContext("2d");
    pen.drawImage(renderer.domElement, 0, 0);
    const { assets } = await game.loadAll(["flag.gltf", "wood.png", "beep.wav"]);
    const sound = await new OfflineAudioContext(1, 1, 22050).decodeAudioData(assets[2].bytes.slice().buffer);
    return { pixels: [...pen.getImageData(0, 0, 96, 96).data].filter((_, at) => at % 4 < 3), formats: assets.map((it) => it.format).join(), samples: sound.length };
  }, target);

  const source = await look("source");
  assert.ok(source.pixels.filter((value) => value > 30).length > source.pixels.length / 8);
  for (const [target, formats] of [["desktop", "glb,ktx2,ogg"], ["mobile", "glb,ktx2,ogg"], ["web", "glb,png,ogg"]]) {
    const seen = await look(target);
    const difference = seen.pixels.reduce((sum, value, at) => sum + Math.abs(value - source.pixels[at]), 0) / seen.pixels.length;
    assert.ok(difference < 1, `${target}: pixels differ by ${difference} of 255`);
    assert.deepEqual([seen.formats, seen.samples], [formats, source.samples]);
  }
  await page.screenshot({ path: process.env.SCREENSHOTS && `${process.env.SCREENSHOTS}/cooked.png` });
});

test("a TextureLoader draws a cooked image as it draws the source, in any format and with any settings", async (t) => {
  const studio = await Studio.start(t);
  studio.write("www/wood.png", png(32, 32, (x, y) => [y < 16 ? 220 : 30, x < 8 ? 200 : 40, 90, x >= 24 ? 128 : 255]));
  fs.cpSync(studio.path("www/wood.png"), studio.path("project/art/wood.png"));
  const rules = { bc7: 'format = "bc7"', astc: 'format = "astc"', uastc: 'format = "uastc"', mixed: 'format = "webp"\nvariants.gpu.bc7 = { format = "bc7" }' };
  for (const [name, rule] of Object.entries(rules)) {
    studio.write("project/baler.toml", `[[cook]]\ninclude = "art/*.png"\nuse = "texture"\nrole = "color"\n${rule}\n`);
    studio.baler(`build project -o www/${name}`);
  }
  fs.symlinkSync(`${PACKAGE}/node_modules/three`, studio.path("www/three"));
  studio.write("www/index.html", '<!doctype html><link rel=icon href=data:,><script type=importmap>{"imports": {"three": "/three/build/three.module.js"}}</script>');
  const page = await studio.tab(await studio.browser());
  const draw = (build, hasKtx2Loader) => page.evaluate(async ([build, hasKtx2Loader]) => {
    const [THREE, { useBaler }, { KTX2Loader }] = await Promise.all(["three", "/dist/three.js", "/three/examples/jsm/loaders/KTX2Loader.js"].map((it) => import(it)));
    const renderer = (globalThis.renderer ??= new THREE.WebGLRenderer());
    const [loader, game] = [new THREE.TextureLoader(new THREE.LoadingManager()), build && (await open(`${build}/`))];
    if (game) await game.setVariants(["bc7"]).then(() => useBaler(loader, game));
    if (hasKtx2Loader) useBaler(new KTX2Loader(loader.manager).detectSupport(renderer), game);
    let map;
    await new Promise((resolve, reject) => (map = loader.load(game ? "art/wood.png" : "wood.png", resolve, undefined, reject)));
    const shader = new THREE.ShaderMaterial({
      uniforms: { map: { value: map } },
      vertexShader: "varying vec2 at; void main() { at = uv; gl_Position = vec4(position, 1); }",
      fragmentShader: "varying vec2 at; uniform sampler2D map; void main() { gl_FragColor = texture2D(map, at); }",
    });
    const changed = (change) => new THREE.MeshBasicMaterial({ map: Object.assign(map.clone(), change, { needsUpdate: true }), transparent: true });
    const moved = { wrapT: THREE.RepeatWrapping, repeat: new THREE.Vector2(1, 1.5), offset: new THREE.Vector2(0, 0.25) };
    return [changed({}), changed(moved), changed({ flipY: false }), changed({ colorSpace: THREE.SRGBColorSpace }), shader].map((material) => {
      const [target, pixels] = [new THREE.WebGLRenderTarget(32, 32), new Uint8Array(4096)];
      renderer.setRenderTarget(target);
      renderer.render(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
      renderer.readRenderTargetPixels(target, 0, 0, 32, 32, pixels);
      return [...pixels];
    });
  }, [build, hasKtx2Loader]);

  const distance = (one, other) => Math.max(...one.map((value, at) => Math.abs(value - other[at])));
  const source = await draw();
  assert.ok(distance(source[0], source[1]) > 100 && distance(source[0], source[2]) > 100);
  for (const build of Object.keys(rules)) {
    (await draw(build, build !== "mixed")).forEach((pixels, at) => assert.ok(distance(pixels, source[at]) < 8, `${build}, picture ${at}: ${distance(pixels, source[at])}`));
  }
  await assert.rejects(draw("bc7", false), /`art\/wood.png` is cooked to KTX2, so it needs a KTX2Loader/);
});
