// Which texture formats the GPU reads.

/** Each format's name as a variant, and the WebGL extension that reads it. */
const FORMATS = [["bc7", "EXT_texture_compression_bptc"], ["astc", "WEBGL_compressed_texture_astc"]];

/** Those of `bc7` and `astc` that the GPU reads, for `setVariants`. Pass the game's own WebGL context if it has one. */
export function gpuVariants(context?: WebGLRenderingContext | WebGL2RenderingContext): string[] {
  const gl = context ?? globalThis.document?.createElement("canvas").getContext("webgl2");
  const formats = FORMATS.filter(([, extension]) => gl?.getExtension(extension)).map(([format]) => format);
  // A page may have only a few contexts.
  if (!context) gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return formats;
}
