// Each way to fetch a file. A browser may have cached a bad response, so each tries a second time.
import { sha256 as blockingSha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { type Asset, assetError } from "./locate.js";
import {
  type BlockingReader,
  fetchAnywhere,
  IN_NODE,
  importAtRunTime,
  sha256,
} from "./platform.js";

export interface Watch {
  signal?: AbortSignal;
  /** With the bytes of this file so far. */
  onBytes?: (received: number) => void;
  /** Nobody shows the progress, so a file may be counted in one piece. */
  coarse?: boolean;
}

/** A worker's page, which keeps the files that a restart would otherwise need a server for. */
export interface Keeper {
  get(asset: Asset): Promise<unknown>;
  /** The worker has fetched this by itself. */
  keep(asset: Asset): void;
}

let keeper: Keeper | undefined;

export function useKeeper(page: Keeper): void {
  keeper = page;
}

export function downloadBytes(asset: Asset, watch: Watch = {}): Promise<Uint8Array> {
  return download(asset, watch, async (response) => {
    const bytes = await bodyOf(response, asset, watch);
    // The browser's own is quicker, but needs HTTPS.
    checkHash(asset, bytes, globalThis.crypto?.subtle && (await sha256(bytes)));
    return bytes;
  });
}

/** A script's text. Bundlers minify these, so its size is unknown. */
export function downloadScript(asset: Asset, watch: Watch = {}): Promise<Blob> {
  return download(asset, watch, async (response) => {
    return new Blob([await response.blob()], { type: "text/javascript" });
  });
}

export function downloadWasm(asset: Asset, watch: Watch = {}): Promise<WebAssembly.Module> {
  if (keeper) return keeper.get(asset) as Promise<WebAssembly.Module>;
  return download(asset, watch, async (response) => {
    if (response.headers.get("content-type") !== "application/wasm") {
      return WebAssembly.compile(await bodyOf(response, asset, watch));
    }
    if (watch.coarse) {
      const module = await WebAssembly.compileStreaming(response);
      // A binary that ends just after a section compiles too.
      if (!WebAssembly.Module.exports(module).length) throw new Error("it is cut short");
      watch.onBytes?.(asset.size);
      return module;
    }
    // Only the network's own response lets the browser cache the compiled code.
    const [module] = await Promise.all([
      WebAssembly.compileStreaming(response.clone()),
      bodyOf(response, asset, watch),
    ]);
    return module;
  });
}

export function downloadBlocking(asset: Asset, read: BlockingReader): Uint8Array {
  let fault: unknown;
  for (const url of [asset.url, withRetry(asset.url, Date.now())]) {
    try {
      const bytes = read(url);
      checkSize(asset, bytes);
      checkHash(asset, bytes);
      keeper?.keep(asset);
      return bytes;
    } catch (error) {
      fault ??= error;
    }
  }
  throw failure(asset, fault);
}

const failedImports = new Map<string, number>();

export async function importScript<Module>(asset: Asset): Promise<Module> {
  if ("ServiceWorkerGlobalScope" in globalThis) {
    throw new Error(
      `mstensor could not load ${asset.url}: browsers forbid import() in a service worker. Call ` +
        "load() or spawn() in a page (in an extension, an offscreen document), and message that",
    );
  }
  try {
    const module = await importOnce<Module>(asset).catch(async () => {
      await refresh(asset.url);
      return importOnce<Module>(asset);
    });
    keeper?.keep(asset);
    return module;
  } catch (cause) {
    const fault = "it is missing, is not served as JavaScript, or may not run on this page";
    const error = assetError(asset, fault, cause);
    if (!keeper) throw error;
    const kept = (await keeper.get(asset)) as Blob;
    return importAtRunTime<Module>(URL.createObjectURL(kept)).catch(() => Promise.reject(error));
  }
}

async function importOnce<Module>({ url }: Asset): Promise<Module> {
  // Browsers remember a failed import, so each retry needs a URL of its own.
  const failures = failedImports.get(url) ?? 0;
  const address = failures ? withRetry(url, failures) : url;
  try {
    if (failures) await refresh(address);
    const module = await importAtRunTime<object>(address);
    if (!Object.keys(module).length) throw new Error("the script is cut short");
    return module as Module;
  } catch (error) {
    failedImports.set(url, failures + 1);
    throw error;
  }
}

/** Replaces what the browser has cached for `url`, if the server answers. */
export async function refresh(url: string): Promise<void> {
  if (IN_NODE) return;
  await fetch(url, { cache: "reload" })
    .then((response) => response.blob())
    .catch(() => {});
}

export function withRetry(url: string, mark: number): string {
  const marked = new URL(url);
  marked.searchParams.set("retry", `${mark}`);
  return marked.href;
}

async function download<T>(
  asset: Asset,
  { signal }: Watch,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const attempt = async (cache: RequestCache) => {
    const response = await fetchAnywhere(asset.url, { signal, cache });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    if (response.headers.get("content-type")?.startsWith("text/html")) {
      throw new Error("the server sent an HTML page in its place");
    }
    return read(response);
  };
  try {
    // A path changes with its content, so a cached response needs no word from the server.
    return await attempt("force-cache").catch(() => attempt("reload"));
  } catch (error) {
    signal?.throwIfAborted();
    throw failure(asset, error);
  }
}

function failure(asset: Asset, error: unknown): Error {
  return assetError(asset, (error as Error).message.replace(/\.$/, ""), error);
}

async function bodyOf(response: Response, asset: Asset, { onBytes, coarse }: Watch) {
  const counted = onBytes && !coarse && response.body ? response.clone().body : null;
  let received = 0;
  const write = (chunk: Uint8Array) => {
    received += chunk.length;
    onBytes?.(Math.min(received, asset.size));
  };
  const [buffer] = await Promise.all([
    response.arrayBuffer(),
    counted?.pipeTo(new WritableStream({ write })),
  ]);
  const bytes = new Uint8Array(buffer);
  checkSize(asset, bytes);
  onBytes?.(asset.size);
  return bytes;
}

/** Changed bytecode would crash Python. */
function checkHash({ path }: Asset, bytes: Uint8Array, hash = bytesToHex(blockingSha256(bytes))) {
  if (!path.includes(`-${hash.slice(0, 10)}.`)) throw new Error("its bytes have been changed");
}

function checkSize({ size }: Asset, { length }: Uint8Array): void {
  if (length !== size) throw new Error(`expected ${size} bytes, got ${length}`);
}
