import { disposeWith } from "../disposal.js";
import { PythonError } from "../errors.js";
import type { Interpreter } from "../python/interpreter.js";
import { createTensor } from "../tensor/create.js";
import type { Metadata } from "../tensor/metadata.js";
import type { Tensor } from "../tensor/tensor.js";
import type { PyObject } from "../wire/py-types.js";
import type { Session } from "../wire/session.js";
import { sharedMethods } from "./methods.js";
import type { Runtime, Stats } from "./types.js";

export function createRuntime(session: Session<Interpreter>): Runtime {
  const interpreter = session.channel;
  const dispose = () => interpreter.dispose();
  const runtime: Omit<Runtime, keyof Disposable> = {
    ...sharedMethods<false>(session),
    tensor: (spec) => createTensor(spec, (metadata) => allocate(session, metadata)),
    module: async (source: string) => session.service("module", source) as PyObject,
    import: async (name: string) => session.service("import_module", name) as PyObject,
    stats: () => ({ ...(session.service("stats") as Stats), heapBytes: interpreter.heap().length }),
    dispose,
    get pyodide() {
      return interpreter.pyodide;
    },
  };
  return disposeWith(runtime, dispose);
}

function allocate(session: Session, metadata: Metadata): Tensor {
  const { name, shape, type, format, quantParams, quantAxis } = metadata;
  try {
    const zeros = session.service("zeros", name, shape, type.dtype, format, quantParams, quantAxis);
    return zeros as Tensor;
  } catch (error) {
    const isBadValue = error instanceof PythonError && error.type === "ValueError";
    throw isBadValue ? new RangeError(error.message) : error;
  }
}
