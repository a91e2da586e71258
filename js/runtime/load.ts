import runtimeFiles from "mstensor:runtime-files";
import type { PyodideAPI } from "pyodide";
import { abortable } from "../abortable.js";
import { locate, locateFolder, type Manifest, type RuntimeFile } from "../assets/locate.js";
import { Parts, type Progress, START_UP_FILES } from "../assets/parts.js";
import { describe } from "../describe.js";
import type { Catalogue } from "../pyodide-private/loader.js";
import { adopt, boot } from "../python/boot.js";
import { Interpreter } from "../python/interpreter.js";
import { Session } from "../wire/session.js";
import { snapshotInBackground } from "../worker/background.js";
import { createRuntime } from "./local.js";
import { sessionOf } from "./methods.js";
import type { LoadOptions } from "./options.js";
import { locateCatalogue } from "./packages.js";
import { checkOptions, metered, planSetup } from "./setup.js";
import type { Runtime } from "./types.js";

/** One runtime, starting or started, and the calls of `load` that wait for it. */
interface Start {
  readonly parts: Parts;
  readonly catalogue: Promise<Catalogue | undefined>;
  readonly runtime: Promise<Runtime>;
  readonly waiting: Set<LoadOptions>;
  /** The last call's files and packages, which the next one's wait for. */
  setUp: Promise<unknown>;
  /** Stops a start that nobody waits for any more. */
  abandon(): void;
}

const OWN_PYODIDE = {};
const starts = new WeakMap<object, Map<string, Start>>();
// Calls take turns, so that the first one's options are those that a shared runtime starts with.
let lastLocated: Promise<unknown> = Promise.resolve();

/**
 * Starts Python with NumPy on this thread. Calls with the same `assets`, `pyodide`, `kernels` and
 * `packageBaseUrl` share one runtime, unless `shared` is false.
 */
export async function load(options: LoadOptions = {}): Promise<Runtime> {
  checkOptions(options, "load", "pyodide", "shared");
  const { pyodide, signal, packageBaseUrl, kernels = !pyodide } = options;
  if (pyodide !== undefined && !(pyodide && "runPython" in Object(pyodide))) {
    throw new TypeError(`pyodide: expected what loadPyodide resolves to, got ${describe(pyodide)}`);
  }
  if (pyodide && packageBaseUrl !== undefined) {
    throw new TypeError("packageBaseUrl: with a Pyodide of your own, give this to loadPyodide");
  }
  const located = lastLocated.then(() =>
    Promise.all([
      locate(runtimeFiles, options.assets),
      packageBaseUrl && locateFolder(packageBaseUrl, "packageBaseUrl"),
    ]),
  );
  lastLocated = located.catch(() => {});
  const [files, folder] = await located;
  const waiter = metered({ ...options, kernels });
  const start = shared(JSON.stringify([files.mstensor.url, kernels, folder]), files, waiter);
  const plan = start.catalogue.then((catalogue) => planSetup(start.parts, waiter, catalogue));
  // It is awaited once Python has started.
  plan.catch(() => {});
  start.waiting.add(waiter);
  let runtime: Runtime;
  try {
    runtime = await abortable(start.runtime, signal);
  } finally {
    start.waiting.delete(waiter);
    if (start.waiting.size === 0) start.abandon();
  }
  const session = sessionOf(runtime) as Session<Interpreter>;
  try {
    const step = await abortable(plan, signal);
    const isQueued = !!options.packages?.length;
    const setUp = (isQueued ? start.setUp : Promise.resolve()).then(() =>
      step(session, session.channel),
    );
    if (isQueued) start.setUp = setUp.catch(() => {});
    await abortable(setUp, signal);
  } catch (error) {
    if (options.shared === false) runtime.dispose();
    throw error;
  }
  if (options.onStdout) session.channel.listen("stdout", options.onStdout);
  if (options.onStderr) session.channel.listen("stderr", options.onStderr);
  return runtime;
}

function shared(key: string, files: Manifest<RuntimeFile>, options: LoadOptions): Start {
  const owner = options.pyodide ?? OWN_PYODIDE;
  if (!starts.has(owner)) starts.set(owner, new Map());
  const byKey = (options.shared !== false && starts.get(owner)) || new Map<string, Start>();
  const existing = byKey.get(key);
  if (existing) return existing;

  let state: "starting" | "started" | "abandoned" = "starting";
  let isForgotten = false;
  const forget = () => {
    if (byKey.get(key) === start) byKey.delete(key);
    // A page's own Pyodide goes on, and may still read our files.
    if (!isForgotten && !(options.pyodide && state === "started")) parts.close();
    isForgotten = true;
  };
  const report = (progress: Progress) => {
    for (const { onProgress } of start.waiting) onProgress?.(progress);
  };
  const counted = options.pyodide ? (["index", "mstensor"] as const) : START_UP_FILES;
  const parts = new Parts(files, counted, report, !!options.onProgress);
  const catalogue = locateCatalogue(options);
  const start: Start = {
    parts,
    catalogue,
    waiting: new Set(),
    setUp: Promise.resolve(),
    runtime: startRuntime(parts, options, catalogue, forget).then((runtime) => {
      if (state === "abandoned") runtime.dispose();
      else state = "started";
      return runtime;
    }),
    abandon() {
      if (state !== "starting") return;
      state = "abandoned";
      forget();
    },
  };
  byKey.set(key, start);
  return start;
}

async function startRuntime(
  parts: Parts,
  options: LoadOptions,
  catalogue: Promise<Catalogue | undefined>,
  onEnd: () => void,
) {
  const { cache = true, kernels = true } = options;
  const isGuest = !!options.pyodide;
  const { pyodide, files, restored, packs } = await (isGuest
    ? adopt(options.pyodide as PyodideAPI, parts, kernels)
    : boot(parts, { cache, kernels, catalogue: await catalogue }));
  if (cache && !isGuest && !restored) snapshotInBackground(parts);
  await parts.finishStart(packs);
  const settings = { files, isGuest, onEnd };
  return createRuntime(new Session((callbacks) => new Interpreter(pyodide, callbacks, settings)));
}
