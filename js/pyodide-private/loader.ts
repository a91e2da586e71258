// Built with Pyodide's JavaScript into one file of its own, which users' bundlers never open.
import { loadPyodide, type PyodideAPI, version } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import lockFile from "pyodide/pyodide-lock.json";
import type { Supply } from "../assets/parts.js";
import { IN_NODE, nodeUrl } from "../assets/platform.js";
import { supplies } from "./loader-hooks.js";
import { headerOf, withoutEmptyPages, writePages } from "./snapshot-pages.js";
import type { EmscriptenModule } from "./types.js";

export interface StartPlan {
  /** Puts the files in, the standard library too, and gives the native modules to link at once. */
  prepare(fs: PyodideAPI["FS"]): Promise<string[]>;
  /** "make", or the memory to restore, which need not be filled until `prepare` is done. */
  snapshot?: "make" | Uint8Array;
}

// Our standard library is a folder, in place of the zip that the loader writes.
const STDLIB = "/lib/python3.14";
const STDLIB_ZIP = "/lib/python314.zip";

let starts = 0;

/** Python's cycle collector is off in the result, since imports make no garbage worth its time. */
export async function startPyodide(supply: Supply, plan: StartPlan): Promise<PyodideAPI> {
  const wasm = supply.get("wasm");
  // Vite takes `new URL(path, import.meta.url)` for an asset, and would look for this folder.
  const script = import.meta.url;
  const indexURL = new URL(`start-${++starts}/`, script).href;
  const paths = IN_NODE ? await nodePaths(supply) : { indexURL };
  const memory = plan.snapshot === "make" ? undefined : plan.snapshot;
  let libraries: string[] = [];
  // The loader only logs these failures, and then waits for ever or starts without its files.
  return new Promise<PyodideAPI>((resolve, reject) => {
    const fail = (error: unknown) => new Promise<never>(() => reject(error));
    const instantiate = async (imports: WebAssembly.Imports) => {
      const module = await wasm;
      return { module, instance: await WebAssembly.instantiate(module, imports) };
    };
    supplies.set(indexURL, {
      ok: true,
      arrayBuffer: async () => new ArrayBuffer(0),
      instantiate: (imports) => instantiate(imports).catch(fail),
    });
    loadPyodide({
      ...paths,
      env: { PYTHONPATH: STDLIB },
      lockFileContents: lockFile as never,
      // Only `packages` that name one of Pyodide's own builds are fetched from here.
      packageBaseUrl: `https://cdn.jsdelivr.net/pyodide/v${version}/full/`,
      _makeSnapshot: plan.snapshot === "make",
      _loadSnapshot: memory && headerOf(memory),
      async fsInit(fs) {
        libraries = await plan.prepare(fs).catch(fail);
      },
      async createPyodideModule(settings: object) {
        const module = settings as EmscriptenModule;
        module.onRuntimeInitialized = () => {
          try {
            module.FS.unlink(STDLIB_ZIP);
            link(module, libraries);
            if (memory) writePages(module, memory);
          } catch (error) {
            // Throwing from here would only be logged. Without Python, the rest fails at once.
            module.noInitialRun = true;
            reject(error);
          }
        };
        const created = await createModule(settings);
        if (!memory) module._PyGC_Disable();
        return created;
      },
    }).then(resolve, reject);
  }).finally(() => supplies.delete(indexURL));
}

/** In Node the loader reads from disk itself, once we have found the files whole. */
async function nodePaths(supply: Supply) {
  const [{ fileURLToPath }] = await Promise.all([
    nodeUrl(),
    supply.get("wasm"),
    supply.get("stdlib"),
  ]);
  return {
    indexURL: fileURLToPath(new URL(".", supply.files.wasm.url)),
    stdLibURL: fileURLToPath(supply.files.stdlib.url),
    packageCacheDir: "node_modules/.cache/mstensor",
  };
}

// Pyodide's snapshots know nothing of native modules. Linking them before Python starts puts
// their data and functions at the same addresses when making and when restoring.
function link(module: EmscriptenModule, libraries: string[]): void {
  // An engine with wasm GC has one more entry than one without.
  const { length } = module.wasmTable;
  module.wasmTable.grow(Math.ceil((length + 1) / 64) * 64 - length);
  for (const path of libraries) module.loadDynamicLibrary(path, { global: false, nodelete: true });
}

export function takeSnapshot(pyodide: PyodideAPI): Uint8Array<ArrayBuffer> {
  // Pyodide takes one only while this list is as it was at the start.
  delete pyodide.loadedPackages.numpy;
  return withoutEmptyPages(pyodide.makeMemorySnapshot());
}
