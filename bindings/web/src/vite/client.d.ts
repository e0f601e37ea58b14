// The module that the Vite plug-in gives a game.

declare module "virtual:baler" {
  /** The URL to give to `open` or `intercept`. */
  export const site: string;
  /** It is undefined in development, and where the plug-in has no key. */
  export const publicKey: string | undefined;
}
