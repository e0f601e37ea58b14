// The package's entry.

export type { Asset, Group, Handle } from "./asset.js";
export { BalerError, type ErrorKind } from "./error.js";
export { Game, type LoadOptions, type OpenOptions, type Overlay, open } from "./game.js";
export { gpuVariants } from "./gpu.js";
export { type InterceptOptions, intercept } from "./intercept.js";
export type { Abandoned, AssetFile, Changes, Check, Failure, Progress, ReleaseInfo, SiteRequest, Update } from "./protocol.js";
export type { Trace } from "./trace.js";
