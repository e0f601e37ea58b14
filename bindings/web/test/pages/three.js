import * as THREE from "three";
import { GLTFLoader } from "/engines/three/examples/jsm/loaders/GLTFLoader.js";
import { HDRLoader } from "/engines/three/examples/jsm/loaders/HDRLoader.js";
import { look } from "./look.js";

export async function run(adapt) {
  const [seen, manager] = [{ finishes: 0, started: [], ended: [], failed: [] }, new THREE.LoadingManager()];
  const finished = Promise.withResolvers();
  manager.onStart = (url) => seen.started.push(url);
  manager.onProgress = (url, _, total) => (seen.ended.push(url), (seen.total = total));
  manager.onError = (url) => seen.failed.push(url);
  manager.onLoad = () => (seen.finishes++, finished.resolve());
  manager.setURLModifier((url) => url.replace("alias.png", "art/red.png"));
  const make = (Loader) => adapt(new Loader(manager));

  const [model, texture] = [make(GLTFLoader).loadAsync("models/crate.gltf"), make(THREE.TextureLoader).load("art/red.png")];
  const cube = make(THREE.CubeTextureLoader).setPath("art/").load(["red.png", "blue.png", "red.png", "blue.png", "red.png", "blue.png"]);
  const [aliased, sky, image] = [make(THREE.TextureLoader).load("alias.png"), make(HDRLoader).load("sky.hdr"), make(THREE.ImageLoader).load("art/hero%402x.png?v=1")];
  const rest = Promise.all([
    make(THREE.FileLoader).setResponseType("json").loadAsync("data.json"),
    make(THREE.AudioLoader).loadAsync("beep.wav").then((sound) => sound.duration),
    make(THREE.ImageBitmapLoader).loadAsync("art/blue.png").then(look),
    make(THREE.TextureLoader).loadAsync("absent.png").catch((error) => error.type),
    make(THREE.FileLoader).loadAsync("absent.txt").catch((error) => error.response.status),
  ]);
  await finished.promise;
  const images = [texture.image, aliased.image, image, ...cube.images].map(look);
  const { material, geometry } = (await model).scene.children[0];
  const mesh = [look(material.map.image), geometry.attributes.position.count];
  return { rest: await rest, ...seen, ended: seen.ended.sort(), failed: seen.failed.sort(), images, mesh, sky: [...sky.image.data], src: texture.image.src };
}
