// Describes what a load call gave, in values that can be compared.

/** An image's size, and its first pixel. */
export function look(image) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.drawImage(image, 0, 0);
  return [image.videoWidth ?? image.width, image.videoHeight ?? image.height, ...pen.getImageData(0, 0, 1, 1).data];
}

export function event(target, name) {
  return new Promise((resolve, reject) => {
    target.addEventListener(name, resolve);
    target.addEventListener("error", () => reject(new Error(`no ${name} event for ${target.src ?? target.href}`)));
  });
}

export function script(src) {
  return event(document.head.appendChild(Object.assign(document.createElement("script"), { src })), "load");
}

/** Plays a video to its end. */
export async function watch(video) {
  const ended = event(video, "ended");
  video.muted = true;
  await video.play();
  await ended;
  return [video.videoWidth, video.videoHeight];
}

/** Whether a family draws an icon of the test's font, which no fallback font has. */
export function textWidth(family) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `100px "${family}"`;
  return Math.round(pen.measureText("\uea60").width);
}
