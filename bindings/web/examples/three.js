import { useBaler } from "baler-web/three";
import { PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { done, game } from "./game.js";

const model = await useBaler(new GLTFLoader(), game).loadAsync("models/crate.gltf");

const [renderer, camera] = [new WebGLRenderer({ preserveDrawingBuffer: true }), new PerspectiveCamera()];
camera.position.z = 3;
model.scene.rotation.y = 0.5;
renderer.setSize(160, 160);
renderer.render(new Scene().add(model.scene), camera);
document.body.append(renderer.domElement);
done();
