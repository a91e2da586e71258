import { abortable } from "../abortable.js";
import { locate, type Manifest, type RuntimeFile } from "../assets/locate.js";
import { PACKS } from "../assets/packs.js";
import { Parts, START_UP_FILES } from "../assets/parts.js";
import { disposeWith } from "../disposal.js";
import { DisposedError } from "../errors.js";
import { createTensor } from "../tensor/create.js";
import type { Handle } from "../wire/handle.js";
import { handleOf, type PyObject } from "../wire/py-object.js";
import { Session } from "../wire/session.js";
import { WorkerChannel } from "../worker/channel.js";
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
  checkOptions(given, "spawn");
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
  const session: Session<WorkerChannel> = new Session(
    (callbacks) =>
      new WorkerChannel(callbacks, {
        supply,
        options: workerOptions,
        listeners: { stdout: onStdout, stderr: onStderr },
        prepare: async (target) => (await setUp)(session, target),
        forgetCallbacks: () => session.callbacks.clear(),
      }),
  );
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

function createWorkerRuntime(session: Session<WorkerChannel>): WorkerRuntime {
  const { channel } = session;
  const reloadable = (service: string) => async (argument: string) => {
    const started = performance.now();
    const module = (await session.service(service, argument)) as PyObject;
    const { id } = handleOf(module) as Handle;
    const request = session.request(null, "restore_module", [id, service, argument]);
    channel.modules.set(id, { request, milliseconds: performance.now() - started });
    return module;
  };
  const terminate = () =>
    channel.terminate(
      new DOMException("the worker was terminated", "AbortError"),
      new DisposedError("this worker was terminated; spawn() starts a new one"),
    );
  const runtime: Omit<WorkerRuntime, keyof Disposable> = {
    ...sharedMethods<true>(session),
    tensor: (spec) => createTensor(spec),
    module: reloadable("module"),
    import: reloadable("import_module"),
    async stats() {
      const [stats, heapBytes] = await Promise.all([session.service("stats"), channel.heapBytes()]);
      return { ...(stats as Stats), heapBytes };
    },
    cancel: () => channel.restart(new DOMException("the call was cancelled", "AbortError")),
    terminate,
    dispose: terminate,
  };
  return disposeWith(runtime, terminate);
}
