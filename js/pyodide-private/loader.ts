// Built with Pyodide's JavaScript into one file of its own, which users' bundlers never open.
import { loadPyodide, type PyodideAPI, version } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import lockFile from "pyodide/pyodide-lock.json";
import type { Supply } from "../assets/parts.js";
import { IN_NODE, nodeUrl } from "../assets/platform.js";
import { giveLifetime } from "./lifetime.js";
import { supplies } from "./loader-hooks.js";
import { blankHeader, withoutEmptyPages, writePages } from "./snapshot-pages.js";
import type { EmscriptenModule, Internals } from "./types.js";

type Linked = Map<string, WebAssembly.Module>;

/** A folder of Pyodide's packages, and its own list of them if it has one. */
export interface Catalogue {
  url: string;
  lockFile?: object;
}

export interface StartPlan {
  /** Puts the files in, the standard library too, and gives the native modules to link at once. */
  prepare(fs: PyodideAPI["FS"]): Promise<Linked | undefined>;
  /** "make", or the memory to restore. */
  snapshot?: "make" | Promise<Uint8Array>;
  catalogue?: Catalogue;
}

// Our standard library is a folder, in place of the zip that the loader writes.
const STDLIB = "/lib/python3.14";
const STDLIB_ZIP = "/lib/python314.zip";

let starts = 0;

/** Python's cycle collector is off in the result, since imports make no garbage worth its time. */
export async function startPyodide(supply: Supply, plan: StartPlan): Promise<PyodideAPI> {
  const wasm = supply.get("wasm");
  const indexURL = new URL(`start-${++starts}/`, supply.files.wasm.url).href;
  const { catalogue } = plan;
  const paths = IN_NODE ? await nodePaths(supply, catalogue) : { indexURL };
  // Pyodide wants this before it makes its engine, and reads it only afterwards.
  const header = typeof plan.snapshot === "object" ? blankHeader() : undefined;
  let memory: Uint8Array | undefined;
  let libraries: Linked | undefined;
  let lifetime: AbortController | undefined;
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
      lockFileContents: (catalogue?.lockFile ?? lockFile) as never,
      // Only `packages` that name one of Pyodide's own builds are fetched from here.
      packageBaseUrl: catalogue?.url ?? `https://cdn.jsdelivr.net/pyodide/v${version}/full/`,
      _makeSnapshot: plan.snapshot === "make",
      _loadSnapshot: header,
      async fsInit(fs) {
        const restored = plan.snapshot === "make" ? undefined : plan.snapshot;
        [libraries, memory] = await Promise.all([plan.prepare(fs), restored]).catch(fail);
      },
      async createPyodideModule(settings: object) {
        const module = settings as EmscriptenModule;
        giveLifetime(module);
        lifetime = module.lifetime;
        module.onRuntimeInitialized = () => {
          try {
            module.FS.unlink(STDLIB_ZIP);
            if (libraries) link(module, libraries);
            if (memory && header) writePages(module, memory, header);
            // Pyodide keeps these functions, and would keep the snapshot with them.
            memory = plan.snapshot = undefined;
          } catch (error) {
            // Throwing from here would only be logged. Without Python, the rest fails at once.
            module.noInitialRun = true;
            reject(error);
          }
        };
        const created = await createModule(settings);
        if (!header) module._PyGC_Disable();
        return created;
      },
    }).then(resolve, reject);
  })
    .catch((error) => {
      lifetime?.abort();
      throw error;
    })
    .finally(() => supplies.delete(indexURL));
}

/** In Node the loader reads from disk itself, once we have found the files whole. */
async function nodePaths(supply: Supply, catalogue: Catalogue | undefined) {
  const [{ fileURLToPath }] = await Promise.all([
    nodeUrl(),
    supply.get("wasm"),
    supply.get("index"),
  ]);
  const folder = catalogue?.url.startsWith("file:") && fileURLToPath(catalogue.url);
  return {
    indexURL: fileURLToPath(new URL(".", supply.files.wasm.url)),
    // Any small file will do for the zip, which is deleted.
    stdLibURL: fileURLToPath(supply.files.index.url),
    packageCacheDir: folder || "node_modules/.cache/mstensor",
  };
}

// Pyodide's snapshots know nothing of native modules. Linking them before Python starts puts
// their data and functions at the same addresses when making and when restoring.
function link(module: EmscriptenModule, libraries: Linked): void {
  // An engine with wasm GC has one more entry than one without.
  const { length } = module.wasmTable;
  module.wasmTable.grow(Math.ceil((length + 1) / 64) * 64 - length);
  const flags = { global: false, nodelete: true };
  for (const [path, compiled] of libraries) {
    module.preloadedWasm[path] = module.loadWebAssemblyModule(compiled, flags, path);
    module.loadDynamicLibrary(path, flags);
  }
}

/** For a start with no snapshot, whose native modules may arrive while Python starts. */
export function linkLate(pyodide: PyodideAPI, libraries: Linked): void {
  link((pyodide as unknown as Internals)._module, libraries);
}

export function takeSnapshot(pyodide: PyodideAPI): Uint8Array<ArrayBuffer> {
  // Pyodide takes one only while this list is as it was at the start.
  delete pyodide.loadedPackages.numpy;
  return withoutEmptyPages(pyodide.makeMemorySnapshot());
}
