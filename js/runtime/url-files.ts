// The values of the option `files` that are URLs.
import { absoluteUrl, fetchAnywhere } from "../assets/platform.js";
import { classOf } from "../describe.js";
import type { SpawnOptions } from "./options.js";
import type { ProgressListener, ProgressSum } from "./progress.js";

export const isUrl = (value: unknown): value is URL => classOf(value) === "URL";

/** A copy of `files` as they are now, with the bytes of each URL in its place. */
export async function fetchFiles({ files = {}, signal }: SpawnOptions, progress?: ProgressSum) {
  const entries = Object.entries(files).map(async ([name, value]) => {
    if (!isUrl(value)) return [name, structuredClone(value)];
    try {
      return [name, await download(name, value, signal, progress?.add())];
    } catch (cause) {
      signal?.throwIfAborted();
      const fault = (cause as Error).message;
      throw new Error(`files: could not load "${name}" from ${value}: ${fault}`, { cause });
    }
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function download(name: string, url: URL, signal?: AbortSignal, report?: ProgressListener) {
  // Next.js gives a URL whose text is a path from the site's root.
  const response = await fetchAnywhere(await absoluteUrl(`${url}`), { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // What the server of a single-page app gives for a file that it lacks.
  if (response.headers.get("content-type")?.startsWith("text/html") && !/\.html?$/i.test(name)) {
    throw new Error("the server sent an HTML page in its place");
  }
  // For a compressed response this is too little, so the total grows with the bytes.
  const length = Number(response.headers.get("content-length"));
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      loaded += chunk.length;
      report?.({ loaded, total: loaded > length ? loaded + 1 : length });
      output.enqueue(chunk);
    },
  });
  report?.({ loaded, total: length || 1 });
  const bytes = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
  report?.({ loaded, total: loaded });
  return bytes;
}
