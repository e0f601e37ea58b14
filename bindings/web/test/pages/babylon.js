import { script } from "./look.js";

export async function run() {
  await script("/engines/babylonjs/babylon.js");
  const scene = new BABYLON.Scene(new BABYLON.Engine(document.createElement("canvas")));
  const manager = Object.assign(new BABYLON.AssetsManager(scene), { useDefaultLoadingScreen: false });
  const tasks = [
    manager.addTextureTask("red", "art/red.png"),
    manager.addCubeTextureTask("sky", "art/", ["red.png", "blue.png", "red.png", "blue.png", "red.png", "blue.png"]),
    manager.addTextFileTask("note", "note.txt"),
    manager.addBinaryFileTask("bytes", "beep.wav"),
    manager.addMeshTask("room", "", "./", "room.babylon"),
    manager.addTextFileTask("absent", "absent.txt"),
  ];
  await new Promise((resolve) => ((manager.onFinish = resolve), manager.load()));
  const [red, sky, note, bytes, room] = tasks;
  const { diffuseTexture } = room.loadedMeshes[0].material;
  await new Promise((resolve) => BABYLON.BaseTexture.WhenAllReady([diffuseTexture], resolve));
  const pixels = await Promise.all([red.texture, sky.texture, diffuseTexture].map(async (texture) => [...(await texture.readPixels()).slice(0, 4)]));
  return { pixels, states: tasks.map((task) => task.taskState), text: note.text, size: bytes.data.byteLength };
}
