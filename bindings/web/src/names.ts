// How a URL names an asset.

/** The URL's path from `folder`, or nothing if it lies elsewhere. */
export function nameIn(folder: string, url: string): string | undefined {
  if (!url.startsWith(folder)) return undefined;
  const path = url.slice(folder.length).split(/[?#]/)[0];
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
