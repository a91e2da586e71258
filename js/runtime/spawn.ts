import { abortable } from "../abortable.js";
import { locate, type Manifest, type RuntimeFile } from "../assets/locate.js";
import { PACKS } from "../assets/packs.js";
import { Parts, START_UP_FILES } from "../assets/parts.js";
import { describe } from "../describe.js";
import { disposeWith } from "../disposal.js";
import { DisposedError } from "../errors.js";
import { createTensor } from "../tensor/create.js";
import { Session } from "../wire/session.js";
import { Pool } from "../worker/pool.js";
import type { WorkerSetup } from "../worker/supervisor.js";
import { sharedMethods } from "./methods.js";
import type { SpawnOptions } from "./options.js";
import { locateCatalogue } from "./packages.js";
import { checkOptions, metered, planSetup, type Setup } from "./setup.js";
import type { Stats, WorkerRuntime } from "./types.js";

/** `spawn`, for a built app too, which has its own list of files and adds steps to the setup. */
export async function spawnFrom(
  manifest: Manifest<RuntimeFile>,
  given: SpawnOptions,
  planMore?: (supply: Parts) => Promise<Setup>,
): Promise<WorkerRuntime> {
  checkOptions(given, "spawn", "workers");
  const { workers = 1 } = given;
  if (!Number.isInteger(workers) || workers < 1) {
    const Refusal = typeof workers === "number" ? RangeError : TypeError;
    throw new Refusal(`workers: expected a whole number from 1, got ${describe(workers)}`);
  }
  const options = metered(given);
  if (typeof Worker === "undefined") {
    throw new Error(
      "spawn needs a browser's Worker; in Node, call load() in a worker thread, and from a service worker, message a page that does",
    );
  }
  const { signal, onProgress, onStdout, onStderr, cache = true, kernels = true } = options;
  const supply = new Parts(await locate(manifest, options.assets), START_UP_FILES, onProgress);
  const catalogue = locateCatalogue(options);
  const setUp = catalogue.then((found) => planSetup(supply, options, found, planMore));
  const workerOptions = catalogue.then((found) => ({ cache, kernels, catalogue: found }));
  const setup: WorkerSetup = {
    supply,
    options: workerOptions,
    listeners: { stdout: onStdout, stderr: onStderr },
    prepare: async (target) => (await setUp)(session, target),
  };
  const session: Session<Pool> = new Session((own) => new Pool(own, setup, workers), workers);
  const runtime = createWorkerRuntime(session);
  try {
    // Every start needs these, so they come while the worker's script does.
    const downloads = [supply.get("wasm"), supply.get("index")];
    const steps = [setUp, workerOptions, session.channel.ready(), ...downloads];
    await abortable(Promise.all(steps), signal);
  } catch (error) {
    runtime.terminate();
    throw error;
  }
  supply.keep("worker");
  await supply.finishStart(PACKS);
  return runtime;
}

function createWorkerRuntime(session: Session<Pool>): WorkerRuntime {
  const { channel } = session;
  const terminate = () =>
    channel.terminate(
      new DOMException("the worker was terminated", "AbortError"),
      new DisposedError("this worker was terminated; spawn() starts a new one"),
    );
  const runtime: Omit<WorkerRuntime, keyof Disposable> = {
    ...sharedMethods<true>(session),
    tensor: (spec) => createTensor(spec),
    module: (source: string) => channel.loadModule("module", source),
    import: (name: string) => channel.loadModule("import_module", name),
    async stats() {
      const each = channel.workers.map(async (executor) => {
        const stats = await session.call(null, "stats", [], undefined, { executor });
        return { ...(stats as Stats), heapBytes: await executor.heapBytes() };
      });
      return (await Promise.all(each)).reduce((sum, { tensors, bytes, heapBytes }) => ({
        tensors: sum.tensors + tensors,
        bytes: sum.bytes + bytes,
        heapBytes: sum.heapBytes + heapBytes,
      }));
    },
    cancel: () => channel.restart(new DOMException("the call was cancelled", "AbortError")),
    terminate,
    dispose: terminate,
  };
  return disposeWith(runtime, terminate);
}
