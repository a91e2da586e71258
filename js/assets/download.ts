import { type Asset, assetError } from "./locate.js";
import { fetchAnywhere, importAtRunTime } from "./platform.js";

export interface Watch {
  signal?: AbortSignal;
  onBytes?: (count: number) => void;
  /** Nobody shows the progress, so a file may be counted in one piece. */
  coarse?: boolean;
}

export function downloadBytes(asset: Asset, watch: Watch = {}): Promise<Uint8Array> {
  return download(asset, watch, (response) => collect(checkedBody(response, asset, watch)));
}

export function downloadGzipped(asset: Asset, watch: Watch = {}): Promise<Uint8Array> {
  return download(asset, watch, (response) =>
    collect(checkedBody(response, asset, watch).pipeThrough(new DecompressionStream("gzip"))),
  );
}

export function downloadWasm(asset: Asset, watch: Watch = {}): Promise<WebAssembly.Module> {
  return download(asset, watch, async (response) => {
    if (response.headers.get("content-type") !== "application/wasm") {
      return WebAssembly.compile(await collect(checkedBody(response, asset, watch)));
    }
    if (watch.coarse) {
      const module = await WebAssembly.compileStreaming(response);
      watch.onBytes?.(asset.size);
      return module;
    }
    // Only the network's own response lets the browser cache the compiled code.
    const [module] = await Promise.all([
      WebAssembly.compileStreaming(response.clone()),
      checkedBody(response, asset, watch).pipeTo(new WritableStream()),
    ]);
    return module;
  });
}

const failedImports = new Map<string, number>();

export async function importScript<Module>(asset: Asset): Promise<Module> {
  // Browsers remember a failed import, so each retry needs a URL of its own.
  const failures = failedImports.get(asset.url) ?? 0;
  const url = new URL(asset.url);
  if (failures) url.searchParams.set("retry", `${failures}`);
  try {
    return await importAtRunTime<Module>(url.href);
  } catch (error) {
    failedImports.set(asset.url, failures + 1);
    throw assetError(asset, "it is missing, or is not served as JavaScript", error);
  }
}

async function download<T>(
  asset: Asset,
  { signal }: Watch,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  try {
    const response = await fetchAnywhere(asset.url, signal);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    if (response.headers.get("content-type")?.startsWith("text/html")) {
      throw new Error("the server sent an HTML page in its place");
    }
    return await read(response);
  } catch (error) {
    signal?.throwIfAborted();
    throw assetError(asset, (error as Error).message.replace(/\.$/, ""), error);
  }
}

function checkedBody(response: Response, { size }: Asset, { onBytes }: Watch) {
  let received = 0;
  const counter = new TransformStream<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>>({
    transform(chunk, controller) {
      received += chunk.length;
      onBytes?.(chunk.length);
      controller.enqueue(chunk);
    },
    flush() {
      if (received !== size) throw new Error(`expected ${size} bytes, got ${received}`);
    },
  });
  return (response.body ?? new Blob().stream()).pipeThrough(counter);
}

// A Response would do this, but Chromium's replaces the stream's error with "Failed to fetch".
async function collect(stream: ReadableStream<Uint8Array>): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  await stream.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
