// Fetches the package's own worker and module.

/** Bundlers recognise this form, and copy the files. The development build has their content in its place. */
export const WORKER = (): URL => new URL("./worker.js", import.meta.url);
export const MODULE = (): URL => new URL("./baler.wasm", import.meta.url);
