// Built with Pyodide's JavaScript into one file of its own, which users' bundlers never open.
import { loadPyodide, type PyodideAPI, version } from "pyodide";
import createModule from "pyodide/pyodide.asm.mjs";
import lockFile from "pyodide/pyodide-lock.json";
import type { Supply } from "../assets/parts.js";
import { IN_NODE, nodeUrl } from "../assets/platform.js";
import { supplies } from "./loader-hooks.js";
import type { EmscriptenModule } from "./types.js";

/** How to make a memory snapshot, or with `memory`, restore one. Both must do the same steps. */
export interface SnapshotPlan {
  memory?: Uint8Array;
  /** Puts the files in, and gives the native modules that the snapshot has linked. */
  prepare(fs: PyodideAPI["FS"]): Promise<string[]>;
}

let starts = 0;

export async function startPyodide(supply: Supply, plan?: SnapshotPlan): Promise<PyodideAPI> {
  const [wasm, stdlib] = [supply.get("wasm"), supply.get("stdlib")];
  const indexURL = new URL(`start-${++starts}/`, import.meta.url).href;
  const options = IN_NODE ? await nodePaths(supply) : { indexURL };
  // The loader only logs these failures, and then waits for ever or starts without its files.
  return new Promise<PyodideAPI>((resolve, reject) => {
    const fail = (error: unknown) => new Promise<never>(() => reject(error));
    supplies.set(indexURL, {
      ok: true,
      arrayBuffer: () => stdlib.then((bytes) => bytes.buffer, fail),
      instantiate: (imports) =>
        wasm
          .then(async (module) => ({
            module,
            instance: await WebAssembly.instantiate(module, imports),
          }))
          .catch(fail),
    });
    loadPyodide({
      ...options,
      lockFileContents: lockFile as never,
      // Only `packages` that name one of Pyodide's own builds are fetched from here.
      packageBaseUrl: `https://cdn.jsdelivr.net/pyodide/v${version}/full/`,
      createPyodideModule: createModule,
      ...(plan && snapshotOptions(plan, fail)),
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
function snapshotOptions(
  { memory, prepare }: SnapshotPlan,
  fail: (error: unknown) => Promise<never>,
) {
  let libraries: string[] = [];
  return {
    _makeSnapshot: !memory,
    _loadSnapshot: memory,
    async fsInit(fs: PyodideAPI["FS"]) {
      libraries = await prepare(fs).catch(fail);
    },
    createPyodideModule(settings: object) {
      const module = settings as EmscriptenModule;
      module.onRuntimeInitialized = () => {
        try {
          // An engine with wasm GC has one more entry than one without.
          const { length } = module.wasmTable;
          module.wasmTable.grow(Math.ceil((length + 1) / 64) * 64 - length);
          for (const path of libraries) {
            module.loadDynamicLibrary(path, { global: false, nodelete: true });
          }
          if (memory) module.growMemory(memory.length);
        } catch (error) {
          fail(error);
          throw error;
        }
      };
      return createModule(settings);
    },
  };
}

export function takeSnapshot(pyodide: PyodideAPI): Uint8Array<ArrayBuffer> {
  // Pyodide takes one only while this list is as it was at the start.
  delete pyodide.loadedPackages.numpy;
  return pyodide.makeMemorySnapshot() as Uint8Array<ArrayBuffer>;
}
