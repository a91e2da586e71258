import { classOf, describe } from "../describe.js";
import type { Pack } from "./packs.js";
import { absoluteUrl } from "./platform.js";

/** Python code that is fetched on its first use. */
export type Bundle = "translator" | "micropip" | "timezones";
export type Script = "loader" | "worker" | "engine" | "png";
export type RuntimeFile = Pack | Bundle | Script | "index" | "wasm" | "engineWasm";

/** Whether a built app has this file only if its code needs it. */
export const isOptional = (name: string) => /^(engine|translator|micropip)/.test(name);

export interface Asset {
  /** Within `dist/`. It changes whenever the content does. */
  readonly path: string;
  readonly url: string;
  readonly size: number;
}

export type Manifest<Name extends string> = Readonly<Record<Name, Asset>>;

/** The same files at absolute URLs: under the base URL `assets`, if one is given. */
export async function locate<Name extends string>(
  manifest: Manifest<Name>,
  assets: string | URL | undefined,
): Promise<Manifest<Name>> {
  if (assets === undefined) {
    // Next.js rewrites each URL to a path from the site's root.
    const found = Object.entries<Asset>(manifest).map(async ([name, asset]) => [
      name,
      { ...asset, url: await absoluteUrl(asset.url) },
    ]);
    return Object.fromEntries(await Promise.all(found));
  }
  const base = await locateFolder(assets, "assets");
  const moved = Object.entries<Asset>(manifest).map(([name, asset]) => [
    name,
    { ...asset, url: new URL(asset.path, base).href },
  ]);
  return Object.fromEntries(moved);
}

/** The absolute URL, ending in a slash, of the folder that an option names. */
export async function locateFolder(folder: string | URL, option: string): Promise<string> {
  if (typeof folder !== "string" && classOf(folder) !== "URL") {
    throw new TypeError(`${option}: expected a URL, got ${describe(folder)}`);
  }
  const url = new URL(await absoluteUrl(folder));
  url.pathname = url.pathname.replace(/\/?$/, "/");
  return new URL(".", url).href;
}

export function assetError({ url }: Asset, fault: string, cause?: unknown): Error {
  return new Error(`mstensor could not load ${url}: ${fault}. ${remedyFor(url)}`, { cause });
}

function remedyFor(url: string): string {
  // Before version 8, Vite's development server moves a package's scripts away from its files.
  if (url.includes("/.vite/deps/")) {
    return 'Add `optimizeDeps: { exclude: ["mstensor"] }` to Vite\'s configuration';
  }
  if (/^file:.*\/[._]next\//.test(url)) {
    return 'On the server, add `serverExternalPackages: ["mstensor"]` to Next.js\'s configuration';
  }
  const remedy =
    "Serve the files of the package's dist/ folder unchanged, and pass that folder's URL as " +
    "`assets` if they are not beside the script";
  // A browser does not tell a script that this was its reason for refusing.
  const isForeign = url.startsWith("http") && new URL(url).origin !== globalThis.origin;
  return isForeign
    ? `${remedy}. Another origin, as any is to a sandboxed frame, must send Access-Control-Allow-Origin`
    : remedy;
}
