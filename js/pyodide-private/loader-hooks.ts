// Pyodide's loader fetches its own files, with no progress, no abort, and a hang where one is
// bad. The build binds that one module's `fetch` and `WebAssembly` to these, which hand it ours.
import { IN_NODE } from "../assets/platform.js";

/** Pyodide would take an Electron page for Node. The build gives it this `process` instead. */
export const process = IN_NODE ? globalThis.process : undefined;

export interface Supplied {
  ok: true;
  arrayBuffer(): Promise<ArrayBufferLike>;
  instantiate(imports: WebAssembly.Imports): Promise<WebAssembly.WebAssemblyInstantiatedSource>;
}

/** By the folder that a start gave as its `indexURL`. */
export const supplies = new Map<string, Supplied>();

export async function fetch(url: URL): Promise<Supplied | undefined> {
  return supplies.get(new URL(".", url).href);
}

export const WebAssembly: typeof globalThis.WebAssembly = Object.create(globalThis.WebAssembly, {
  instantiateStreaming: {
    value: async (supplied: Promise<Supplied>, imports: globalThis.WebAssembly.Imports) =>
      (await supplied).instantiate(imports),
  },
});
