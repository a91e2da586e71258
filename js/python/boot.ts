// The ways to a Pyodide that can import NumPy and our package.
import type { PyodideAPI } from "pyodide";
import { importScript } from "../assets/download.js";
import { PACKS, type Pack } from "../assets/packs.js";
import type { Supply } from "../assets/parts.js";
import { blockingReader, IN_NODE, sleep } from "../assets/platform.js";
import { containEventLoop } from "../pyodide-private/instance.js";
import type * as LoaderModule from "../pyodide-private/loader.js";
import { Files, mountFiles, PACKAGE_FOLDER } from "./files.js";
import { redirect, STREAMS, toConsole } from "./output.js";
import { run } from "./run.js";
import { Store, type Stored, snapshotStore } from "./store.js";
import { systemFor } from "./system.js";

type Loader = typeof LoaderModule;

// A worker's stack ends after 400 levels through `map` in optimised wasm, and that is fatal.
const WORKER_RECURSION_LIMIT = 300;
// If the standard library takes longer, the network is what the start waits for.
const SLOW_NETWORK_MS = 300;

// These go in once Pyodide has started, since it would wait for them in order to list its packages.
const isMetadata = (path: string) => path.includes(".dist-info/");

export interface BootOptions {
  cache: boolean;
  kernels: boolean;
  catalogue?: LoaderModule.Catalogue;
}

export interface Booted {
  pyodide: PyodideAPI;
  files: Files;
  restored: boolean;
  /** The packs that this Pyodide may come to read. */
  packs: readonly Pack[];
}

export async function boot(supply: Supply, options: BootOptions): Promise<Booted> {
  const store = options.cache && Store.isAvailable() ? snapshotStore(supply.files) : undefined;
  const needed = Promise.all([supply.get("wasm"), supply.get("index")]);
  const loader = importScript<Loader>(supply.files.loader);
  const start = async () => {
    const files = new Files(supply, await blockingReader());
    const stored = await store?.open();
    const discard = async () => {
      // If a download failed or was aborted, that is the error, and the snapshot is not to blame.
      await Promise.all([loader, needed, supply.get("linked")]);
      return store?.clear();
    };
    const restored = stored && (await restore(loader, files, stored, options).catch(discard));
    const pyodide = restored ?? (await startAfresh(loader, files, options));
    return { pyodide, files, restored: !!restored, packs: PACKS };
  };
  const [booted] = await Promise.all([start(), loader, needed]);
  const { pyodide } = booted;
  // Or a package that depends on NumPy would bring Pyodide's own build in over ours.
  pyodide.loadedPackages.numpy = "mstensor";
  containEventLoop(pyodide);
  if (!IN_NODE) for (const stream of STREAMS) redirect(pyodide, stream, toConsole(stream));
  const recursionLimit = "WorkerGlobalScope" in globalThis ? WORKER_RECURSION_LIMIT : 0;
  // Pyodide's own would block, on a dialogue or on Node's input.
  pyodide.setStdin({ error: true });
  finish(pyodide, booted.files, options.kernels, recursionLimit, true);
  return booted;
}

/** Adds our package to a Pyodide that the page already has, and NumPy only if it has none. */
export async function adopt(
  pyodide: PyodideAPI,
  supply: Supply,
  kernels: boolean,
): Promise<Booted> {
  const files = new Files(supply, await blockingReader());
  const hasNumpy = run(
    pyodide,
    "import importlib.util; importlib.util.find_spec('numpy') is not None",
  );
  // Our wheel suits every Pyodide with the same major version, which names its ABI.
  const major = pyodide.version.split(".")[0];
  const addsNumpy = !hasNumpy && supply.files.wasm.path.startsWith(`pyodide-${major}.`);
  const [index] = await Promise.all([
    supply.get("index"),
    files.prepare("mstensor"),
    addsNumpy && files.prepare("numpy"),
    (addsNumpy || kernels) && files.prepare("native"),
    // Another version of Python cannot use our bytecode, and reads the source.
    supply.get("mstensorRest"),
    hasNumpy || addsNumpy || pyodide.loadPackage("numpy", { messageCallback() {} }),
  ]);
  const isOurs = (path: string) => path.startsWith(PACKAGE_FOLDER);
  files.mount(pyodide.FS, index, (path) => isOurs(path) || (addsNumpy && /\/numpy[-/]/.test(path)));
  if (addsNumpy) pyodide.loadedPackages.numpy = "mstensor";
  run(pyodide, "import importlib; importlib.invalidate_caches()");
  importPackage(pyodide);
  // Another runtime on this Pyodide may have asked for them.
  finish(pyodide, files, kernels || undefined, 0, false);
  return { pyodide, files, restored: false, packs: addsNumpy ? ["numpyRest"] : [] };
}

/** Starts an interpreter that runs nothing of the user's, and stores its memory. */
export async function makeSnapshot(supply: Supply): Promise<void> {
  const loader = importScript<Loader>(supply.files.loader);
  const files = new Files(supply, await blockingReader());
  const pyodide = await startAfresh(loader, files, { cache: true, kernels: true }, "make");
  const { modules } = await supply.get("index");
  run(pyodide, "from mstensor.bridge import snapshot; snapshot.before_taking(modules)", {
    modules,
  });
  await snapshotStore(supply.files).write((await loader).takeSnapshot(pyodide));
}

async function startAfresh(
  loading: Promise<Loader>,
  files: Files,
  { catalogue, kernels }: BootOptions,
  snapshot?: "make",
): Promise<PyodideAPI> {
  const { supply } = files;
  const stdlib = files.prepare("stdlib");
  // On a slow network, Python's own files come first, and NumPy's while Python starts.
  const later = Promise.race([supply.get("stdlib"), sleep(SLOW_NETWORK_MS)])
    .then((hasArrived) => hasArrived || supply.get("wasm"))
    .then(() => Promise.all([supply.get("linked"), files.prepare("numpy", "mstensor")]));
  const starting = loading.then((loader) =>
    loader.startPyodide(supply, {
      snapshot,
      catalogue,
      async prepare(fs) {
        files.mount(fs, await supply.get("index"), (path) => !isMetadata(path));
        await stdlib;
        return snapshot && supply.get("linked");
      },
    }),
  );
  const [pyodide, [linked]] = await Promise.all([starting, later, stdlib]);
  if (!snapshot) (await loading).linkLate(pyodide, linked);
  // dlopen would copy each of these into the heap, though it is linked already.
  const empty = Object.fromEntries([...linked.keys()].map((path) => [path, [0, 0]]));
  mountFiles(pyodide.FS, empty as Record<string, [0, 0]>, () => new Uint8Array());
  importPackage(pyodide);
  run(pyodide, "from mstensor.bridge import start; start.switch_kernels(kernels)", { kernels });
  files.mount(
    pyodide.FS,
    await supply.get("index"),
    (path) => linked.has(path) || isMetadata(path),
  );
  // Frozen, the imported modules cost no later collection any time.
  run(pyodide, "import gc; gc.freeze(); gc.enable()");
  return pyodide;
}

async function restore(
  loading: Promise<Loader>,
  files: Files,
  stored: Stored,
  { catalogue }: BootOptions,
): Promise<PyodideAPI> {
  const linked = files.supply.get("linked");
  const pyodide = await (await loading).startPyodide(files.supply, {
    snapshot: stored.bytes,
    catalogue,
    async prepare(fs) {
      files.mount(fs, await files.supply.get("index"), (path) => !isMetadata(path));
      return linked;
    },
  });
  files.mount(pyodide.FS, await files.supply.get("index"), isMetadata);
  run(pyodide, "from mstensor.bridge import snapshot; snapshot.after_restoring()");
  return pyodide;
}

function importPackage(pyodide: PyodideAPI): void {
  run(
    pyodide,
    `import sys
if "${PACKAGE_FOLDER}" not in sys.path: sys.path.append("${PACKAGE_FOLDER}")
import mstensor.bridge.endpoint
from mstensor.bridge import compiled_packages; compiled_packages.watch_imports()`,
  );
}

function finish(
  pyodide: PyodideAPI,
  files: Files,
  kernels: boolean | undefined,
  limit: number,
  isOurs: boolean,
) {
  const start = pyodide.pyimport("mstensor.bridge.start");
  try {
    start.finish(() => files.failure, kernels, limit, systemFor(pyodide), isOurs);
  } finally {
    start.destroy();
  }
}
