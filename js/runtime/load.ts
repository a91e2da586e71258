import runtimeFiles from "mstensor:runtime-files";
import type { PyodideAPI } from "pyodide";
import { locate, type Manifest, type RuntimeFile } from "../assets/locate.js";
import { Parts, type Progress, START_UP_PARTS } from "../assets/parts.js";
import { blockingReader } from "../assets/platform.js";
import { describe } from "../describe.js";
import { adopt, boot } from "../python/boot.js";
import { Interpreter } from "../python/interpreter.js";
import { Session } from "../wire/session.js";
import { snapshotInBackground } from "../worker/background-snapshot.js";
import { createRuntime } from "./local.js";
import { sessionOf } from "./methods.js";
import type { LoadOptions } from "./options.js";
import { abortable, checkOptions, planSetup } from "./setup.js";
import type { Runtime } from "./types.js";

/** One runtime, starting or started, and the calls of `load` that wait for it. */
interface Start {
  readonly runtime: Promise<Runtime>;
  readonly waiting: Set<LoadOptions>;
  /** Stops a start that nobody waits for any more. */
  abandon(): void;
}

const OWN_PYODIDE = {};
const starts = new WeakMap<object, Map<string, Start>>();

/** Starts Python with NumPy. Calls with the same `assets` and `pyodide` share one runtime. */
export async function load(options: LoadOptions = {}): Promise<Runtime> {
  checkOptions(options, "load", "pyodide", "shared");
  const { pyodide, signal } = options;
  if (pyodide !== undefined && !(pyodide && "runPython" in Object(pyodide))) {
    throw new TypeError(`pyodide: expected what loadPyodide resolves to, got ${describe(pyodide)}`);
  }
  const start = shared(await locate(runtimeFiles, options.assets), options);
  const waiter = { ...options };
  start.waiting.add(waiter);
  let runtime: Runtime;
  try {
    runtime = await abortable(start.runtime, signal);
  } finally {
    start.waiting.delete(waiter);
    if (start.waiting.size === 0) start.abandon();
  }
  const session = sessionOf(runtime);
  const setUp = await planSetup(session, options);
  await abortable(setUp(session.channel), signal);
  return runtime;
}

function shared(files: Manifest<RuntimeFile>, options: LoadOptions): Start {
  const owner = options.pyodide ?? OWN_PYODIDE;
  if (!starts.has(owner)) starts.set(owner, new Map());
  const byAssets = (options.shared !== false && starts.get(owner)) || new Map<string, Start>();
  const key = files.mstensor.url;
  const existing = byAssets.get(key);
  if (existing) return existing;

  const stop = new AbortController();
  let isStarted = false;
  const forget = () => {
    if (byAssets.get(key) === start) byAssets.delete(key);
  };
  const report = (progress: Progress) => {
    for (const { onProgress } of start.waiting) onProgress?.(progress);
  };
  const parts = new Parts(files, stop.signal, report, !!options.onProgress);
  const start: Start = {
    waiting: new Set(),
    runtime: startRuntime(parts, options, forget).then((runtime) => {
      isStarted = true;
      if (stop.signal.aborted) runtime.dispose();
      return runtime;
    }),
    abandon() {
      if (isStarted) return;
      forget();
      stop.abort();
    },
  };
  byAssets.set(key, start);
  return start;
}

async function startRuntime(parts: Parts, options: LoadOptions, onEnd: () => void) {
  const { cache = true } = options;
  const isGuest = !!options.pyodide;
  let pyodide = options.pyodide as PyodideAPI | undefined;
  if (pyodide) await adopt(pyodide, parts);
  else {
    const downloads = START_UP_PARTS.map((name) => parts.get(name));
    const [booted] = await Promise.all([boot(parts, cache), ...downloads]);
    pyodide = booted.pyodide;
    if (cache && !booted.restored) snapshotInBackground(parts);
  }
  parts.detach();
  const settings = { supply: parts, readBlocking: await blockingReader(), isGuest, onEnd };
  return createRuntime(new Session((callbacks) => new Interpreter(pyodide, callbacks, settings)));
}
