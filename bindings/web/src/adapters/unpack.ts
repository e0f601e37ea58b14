// Turns a GPU's compressed texture into an ordinary image, by drawing it.

/** The parts of a `THREE.CompressedTexture` that are used. Its compressed formats have WebGL's own numbers. */
export interface CompressedTexture {
  format: number;
  mipmaps?: { data: Uint8Array; width: number; height: number }[];
  image: { data?: Uint8Array; width: number; height: number };
}

const THREE_RGBA = 1023;
const SHADERS = [
  "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }",
  `uniform highp sampler2D image; out highp vec4 color;
  void main() { color = texelFetch(image, ivec2(gl_FragCoord.x, float(textureSize(image, 0).y) - gl_FragCoord.y), 0); }`,
];

/** A page may have only a few contexts, so all images share one. */
let shared: WebGL2RenderingContext | null | undefined;

/** A PNG of the texture's largest level, or nothing if this GPU cannot read its format. */
export async function unpack(texture: CompressedTexture): Promise<Blob | null> {
  const gl = (shared = shared && !shared.isContextLost() ? shared : createContext());
  const { data, width, height } = texture.mipmaps?.[0] ?? texture.image;
  if (!gl || !data) return null;
  const canvas = Object.assign(gl.canvas as HTMLCanvasElement, { width, height });
  const uploaded = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, uploaded);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  if (texture.format === THREE_RGBA) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, data);
  else gl.compressedTexImage2D(gl.TEXTURE_2D, 0, texture.format, width, height, 0, data);
  gl.viewport(0, 0, width, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  gl.deleteTexture(uploaded);
  const isDrawn = gl.getError() === gl.NO_ERROR && gl.drawingBufferWidth === width && gl.drawingBufferHeight === height;
  const png = isDrawn ? new Promise<Blob | null>((resolve) => canvas.toBlob(resolve)) : null;
  // The PNG is made from a copy, so the canvas can give its memory back.
  canvas.width = canvas.height = 1;
  return png;
}

function createContext(): WebGL2RenderingContext | null {
  const gl = document.createElement("canvas").getContext("webgl2", { premultipliedAlpha: false, antialias: false, depth: false });
  if (!gl) return null;
  gl.getSupportedExtensions()?.filter((name) => /compress/.test(name)).forEach((name) => gl.getExtension(name));
  const program = gl.createProgram();
  [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, place) => {
    const shader = gl.createShader(kind) as WebGLShader;
    gl.shaderSource(shader, `#version 300 es\n${SHADERS[place]}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  gl.useProgram(program);
  return gl;
}
