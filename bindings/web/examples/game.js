import { open } from "baler-web";

// With no key, `content` is a plain build's folder.
export const game = await open("content/", { publicKey: import.meta.env.VITE_PUBLIC_KEY });
await game.update();

export function done() {
  document.title = `Drawn, with ${game.usage.assets} files still held`;
}
