// The ways to a Pyodide that can import NumPy and our package.
import type { PyodideAPI } from "pyodide";
import { importScript } from "../assets/download.js";
import { START_UP_BUNDLES, START_UP_PARTS, type Supply } from "../assets/parts.js";
import { containEventLoop } from "../pyodide-private/instance.js";
import type * as LoaderModule from "../pyodide-private/loader.js";
import { mount, PACKAGE_FOLDER } from "./bundles.js";
import { SnapshotStore, type StoredSnapshot } from "./snapshot-store.js";

type Loader = typeof LoaderModule;

// The native modules that `import numpy` needs. The others are linked when first imported.
const LINKED_AT_START = /\/(_multiarray_umath|_umath_linalg)\.[^/]*\.so$/;
// A worker's stack ends after 400 levels through `map` in optimised wasm, and that is fatal.
const WORKER_RECURSION_LIMIT = 300;

export interface Booted {
  pyodide: PyodideAPI;
  restored: boolean;
}

export async function boot(supply: Supply, cache: boolean): Promise<Booted> {
  const store = cache && SnapshotStore.isAvailable() ? new SnapshotStore(supply.files) : undefined;
  const [loader, stored] = await Promise.all([
    importScript<Loader>(supply.files.loader),
    store?.open(),
  ]);
  const discard = async () => {
    // If a download failed or was aborted, that is the error, and the snapshot is not to blame.
    await Promise.all(START_UP_PARTS.map((name) => supply.get(name)));
    return store?.clear();
  };
  const restored = stored && (await restore(loader, supply, stored).catch(discard));
  const pyodide = restored ?? (await startAfresh(loader, supply));
  // Or a package that depends on NumPy would bring Pyodide's own build in over ours.
  pyodide.loadedPackages.numpy = "mstensor";
  containEventLoop(pyodide);
  if ("WorkerGlobalScope" in globalThis) {
    run(pyodide, `import sys; sys.setrecursionlimit(${WORKER_RECURSION_LIMIT})`);
  }
  return { pyodide, restored: !!restored };
}

/** Adds our package to a Pyodide that the page already has, and NumPy only if it has none. */
export async function adopt(pyodide: PyodideAPI, supply: Supply): Promise<void> {
  const ours = supply.get("mstensor");
  if (!run(pyodide, "import importlib.util; importlib.util.find_spec('numpy') is not None")) {
    // Our wheel suits every Pyodide with the same major version, which names its ABI.
    const major = pyodide.version.split(".")[0];
    if (supply.files.wasm.path.startsWith(`pyodide-${major}.`)) {
      mount(pyodide.FS, await supply.get("numpy"));
      pyodide.loadedPackages.numpy = "mstensor";
    } else await pyodide.loadPackage("numpy", { messageCallback() {} });
  }
  mount(pyodide.FS, await ours);
  importPackage(pyodide);
}

/** Starts an interpreter that runs nothing of the user's, and stores its memory. */
export async function makeSnapshot(supply: Supply): Promise<void> {
  const loader = await importScript<Loader>(supply.files.loader);
  const pyodide = await startAfresh(loader, supply, "make");
  run(pyodide, "from mstensor.bridge import snapshot; snapshot.before_taking()");
  await new SnapshotStore(supply.files).write(loader.takeSnapshot(pyodide));
}

async function startAfresh(loader: Loader, supply: Supply, snapshot?: "make"): Promise<PyodideAPI> {
  const prepare = (fs: PyodideAPI["FS"]) => mountAll(fs, supply);
  const pyodide = await loader.startPyodide(supply, { prepare, snapshot });
  importPackage(pyodide);
  // Frozen, the imported modules cost no later collection any time.
  run(pyodide, "import gc; gc.freeze(); gc.enable()");
  return pyodide;
}

async function restore(
  loader: Loader,
  supply: Supply,
  stored: StoredSnapshot,
): Promise<PyodideAPI> {
  const pyodide = await loader.startPyodide(supply, {
    snapshot: stored.memory,
    prepare: async (fs) => (await Promise.all([mountAll(fs, supply), stored.verified]))[0],
  });
  run(pyodide, "from mstensor.bridge import snapshot; snapshot.after_restoring()");
  return pyodide;
}

async function mountAll(fs: PyodideAPI["FS"], supply: Supply): Promise<string[]> {
  const mounted = START_UP_BUNDLES.map(async (name) => mount(fs, await supply.get(name)));
  return (await Promise.all(mounted)).flat().filter((path) => LINKED_AT_START.test(path));
}

function importPackage(pyodide: PyodideAPI): void {
  run(
    pyodide,
    `import importlib, sys
if "${PACKAGE_FOLDER}" not in sys.path: sys.path.append("${PACKAGE_FOLDER}")
importlib.invalidate_caches()
import mstensor.bridge.endpoint`,
  );
}

/** Runs in a namespace of its own, and leaves the page's globals alone. */
function run(pyodide: PyodideAPI, code: string): unknown {
  const globals = pyodide.toPy({});
  try {
    return pyodide.runPython(code, { globals });
  } finally {
    globals.destroy();
  }
}
