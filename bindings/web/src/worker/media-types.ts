// The `Content-Type` of each format, as a web server would give it.

/** For each first half of a type, its formats. A format's second half is its own name, unless one follows it. */
const GROUPS = {
  text: "html htm:html css js:javascript mjs:javascript cjs:javascript txt:plain csv vtt",
  image: "png apng jpeg jpg:jpeg gif webp avif bmp ktx2 svg:svg+xml ico:x-icon",
  audio: "ogg oga:ogg opus:ogg mp3:mpeg m4a:mp4 aac wav flac weba:webm",
  video: "mp4 m4v:mp4 webm ogv:ogg mov:quicktime",
  font: "ttf otf woff woff2",
  model: "gltf:gltf+json glb:gltf-binary",
  application: "json map:json wasm xml pdf zip xhtml:xhtml+xml webmanifest:manifest+json",
};

export function mediaType(format: string): string {
  for (const [group, formats] of Object.entries(GROUPS)) {
    const found = formats.split(" ").map((it) => it.split(":")).find(([name]) => name === format.toLowerCase());
    if (found) return `${group}/${found.pop()}`;
  }
  return "application/octet-stream";
}
