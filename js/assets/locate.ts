import { classOf, describe } from "../describe.js";
import { absoluteUrl } from "./platform.js";

/** Gzipped folders of Python code. */
export type Bundle = "stdlib" | "numpy" | "mstensor" | "translator" | "micropip";
export type RuntimeFile = Bundle | "loader" | "wasm" | "worker" | "engine" | "engineWasm" | "png";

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
  if (typeof assets !== "string" && classOf(assets) !== "URL") {
    throw new TypeError(`assets: expected a URL, got ${describe(assets)}`);
  }
  const base = new URL(await absoluteUrl(assets));
  base.pathname = base.pathname.replace(/\/?$/, "/");
  const moved = Object.entries<Asset>(manifest).map(([name, asset]) => [
    name,
    { ...asset, url: new URL(asset.path, base).href },
  ]);
  return Object.fromEntries(moved);
}

export function assetError({ url }: Asset, fault: string, cause?: unknown): Error {
  // Before version 8, Vite's development server moves a package's scripts away from its files.
  const remedy = url.includes("/.vite/deps/")
    ? 'Add `optimizeDeps: { exclude: ["mstensor"] }` to Vite\'s configuration'
    : "Serve the files of the package's dist/ folder unchanged, and pass that folder's URL as " +
      "`assets` if they are not beside the script";
  return new Error(`mstensor could not load ${url}: ${fault}. ${remedy}`, { cause });
}
