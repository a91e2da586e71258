import runtimeFiles from "mstensor:runtime-files";
import { locate } from "../assets/locate.js";
import { Parts, START_UP_PARTS } from "../assets/parts.js";
import { disposeWith } from "../disposal.js";
import { DisposedError } from "../errors.js";
import { createTensor } from "../tensor/create.js";
import type { Handle } from "../wire/handle.js";
import { handleOf, type PyObject } from "../wire/py-object.js";
import { Session } from "../wire/session.js";
import { WorkerChannel } from "../worker/channel.js";
import { sharedMethods } from "./methods.js";
import type { SpawnOptions } from "./options.js";
import { abortable, checkOptions, planSetup } from "./setup.js";
import type { Stats, WorkerRuntime } from "./types.js";

/** Starts Python with NumPy in a module worker of its own. */
export async function spawn(options: SpawnOptions = {}): Promise<WorkerRuntime> {
  checkOptions(options, "spawn");
  if (typeof Worker === "undefined") {
    throw new Error("spawn needs a browser's Worker; in Node, call load() in a worker thread");
  }
  const { signal, onProgress, cache = true } = options;
  const stop = new AbortController();
  const supply = new Parts(await locate(runtimeFiles, options.assets), stop.signal, onProgress);
  const session: Session<WorkerChannel> = new Session(
    (callbacks) =>
      new WorkerChannel(callbacks, {
        supply,
        cache,
        prepare: async (channel) => (await setUp)(channel),
        forgetCallbacks: () => session.callbacks.clear(),
      }),
  );
  const setUp = planSetup(session, options);
  const runtime = createWorkerRuntime(session);
  try {
    const downloads = START_UP_PARTS.map((name) => supply.get(name));
    await abortable(Promise.all([setUp, session.channel.ready(), ...downloads]), signal);
  } catch (error) {
    stop.abort();
    runtime.terminate();
    throw error;
  }
  supply.detach();
  return runtime;
}

function createWorkerRuntime(session: Session<WorkerChannel>): WorkerRuntime {
  const { channel } = session;
  const reloadable = (service: string) => async (argument: string) => {
    const module = (await session.service(service, argument)) as PyObject;
    const { id } = handleOf(module) as Handle;
    channel.modules.set(id, session.request(null, "restore_module", [id, service, argument]));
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
