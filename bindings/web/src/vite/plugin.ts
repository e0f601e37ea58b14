// The Vite plug-in: `plugins: [baler({ key: "game.key" })]`.

import { execFile, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import querystring from "node:querystring";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Plugin, ResolvedConfig, ViteDevServer } from "vite";

/** Paths start from Vite's root. */
export interface BalerOptions {
  /** The folder of assets. The default is `assets`. */
  assets?: string;
  /** The secret key's file, which has `.pub` beside it. Only that file is needed if `BALER_SECRET_KEY` is set. Without a key, nothing is signed or patched. */
  key?: string;
  /** The folder that keeps the releases from one build to the next. The default is `site`. */
  site?: string;
  /** The default is `baler`, from the `PATH`. */
  command?: string;
  /** More flags for `baler build` and `baler watch`. */
  buildFlags?: string[];
  /** More flags for `baler publish`. */
  publishFlags?: string[];
}

const MODULE = "virtual:baler";
/** Where the game finds its content, beside the page. */
const FOLDER = "site";
const SERVICE_WORKER = "baler-sw.js";
const BUILD_FILE = new RegExp(`^${FOLDER}/(current\\.baler|(?:manifests|bundles)/[\\w-][\\w.-]*)$`);

export default function baler({ assets = "assets", key, site = "site", command = "baler", buildFlags = [], publishFlags = [] }: BalerOptions = {}): Plugin {
  let config: ResolvedConfig;
  let stopWatching: (() => void) | undefined;
  const out = (): string => path.join(config.cacheDir, `baler-${config.command}`);
  const serviceWorker = (): Buffer => fs.readFileSync(new URL(SERVICE_WORKER, import.meta.url));

  async function run(...words: string[]): Promise<string> {
    try {
      const { stdout, stderr } = await promisify(execFile)(command, words, { cwd: config.root, maxBuffer: Infinity });
      config.logger.info(stderr.trimEnd());
      return stdout;
    } catch (cause) {
      const { code, stderr } = cause as { code?: string; stderr?: string };
      throw new Error(code === "ENOENT" ? `\`${command}\` was not found; install it, or give the plug-in its path as \`command\`` : stderr || String(cause), { cause });
    }
  }

  /** Reloads the page after each build that differs from the last. */
  function watch(server: ViteDevServer, manifest?: string): () => void {
    const watcher = spawn(command, ["watch", assets, "-o", out(), "--json", ...buildFlags], { cwd: config.root, stdio: ["ignore", "pipe", "pipe"] });
    watcher.on("error", (error) => config.logger.error(`\`${command} watch\` failed: ${error.message}`));
    createInterface(watcher.stderr).on("line", (line) => config.logger.info(line));
    createInterface(watcher.stdout).on("line", (line) => {
      if (manifest !== (manifest = JSON.parse(line).manifest)) server.ws.send({ type: "full-reload" });
    });
    const stop = (): void => void (watcher.kill(), process.off("exit", stop));
    process.on("exit", stop);
    return stop;
  }

  /** Builds a release, and gives the folder to upload. */
  async function release(): Promise<string> {
    const defaults = [["--profile", "release"], ["--strategy", "web"], ...(key ? [["--previous", site], ["--channel", "stable"]] : [])];
    await run("build", assets, "-o", out(), ...defaults.filter(([flag]) => !buildFlags.some((own) => own.startsWith(flag))).flat(), ...buildFlags);
    if (!key) return out();
    const folder = path.resolve(config.root, site);
    // Players refuse a lower number than they have seen, so a site that is made afresh starts from the clock.
    const numbering = fs.existsSync(folder) ? [] : ["--least-sequence", String(Math.floor(Date.now() / 1000))];
    await run("publish", out(), "--to", site, ...(process.env.BALER_SECRET_KEY ? [] : ["--key", key]), ...numbering, ...publishFlags);
    return folder;
  }

  return {
    name: "baler",
    configResolved: (resolved) => void (config = resolved),
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
    load(id) {
      if (id !== `\0${MODULE}`) return undefined;
      const publicKey = key && config.command === "build" ? fs.readFileSync(path.resolve(config.root, `${key}.pub`), "utf8").trim() : undefined;
      return `export const site = ${JSON.stringify(`${config.base}${FOLDER}/`)}, publicKey = ${JSON.stringify(publicKey)};`;
    },
    async configureServer(server) {
      const built = await run("build", assets, "-o", out(), "--json", ...buildFlags).catch((error) => config.logger.error(error.message));
      stopWatching = watch(server, built ? JSON.parse(built).manifest : undefined);
      server.middlewares.use((request, response, next) => {
        const name = request.url?.startsWith(config.base) ? request.url.slice(config.base.length).split("?")[0] : "";
        // The development server would otherwise give the secret key to whoever asks for it.
        if (key && querystring.unescape(name).toLowerCase().split(/[/\\]/).includes(path.basename(key).toLowerCase())) return void response.writeHead(403).end();
        if (name === SERVICE_WORKER) return void response.setHeader("content-type", "text/javascript").end(serviceWorker());
        const file = name.match(BUILD_FILE)?.[1];
        if (!file) return next();
        fs.createReadStream(path.join(out(), file)).on("error", () => response.writeHead(404).end()).pipe(response);
      });
    },
    async writeBundle({ dir }) {
      if (!dir || config.build.ssr) return;
      const isPublic = (file: string): boolean => !/^(\.|leases$)/.test(path.basename(file));
      fs.cpSync(await release(), path.join(dir, FOLDER), { recursive: true, filter: isPublic });
      fs.writeFileSync(path.join(dir, SERVICE_WORKER), serviceWorker());
    },
    closeBundle: () => stopWatching?.(),
  };
}
