import type * as Ort from "onnxruntime-web";
import { viewBytes } from "../tensor/bytes.js";
import { elementType } from "../tensor/dtypes.js";
import type { Engine } from "./types.js";

// Faults come back as exceptions, which the engine would print too.
const QUIET = { logSeverityLevel: 4 } as const;

/** The page's own onnxruntime-web, through its public API. */
export function pageEngine(module: object, providers: readonly unknown[] = ["cpu"]): Engine {
  const ort = module as typeof Ort;
  return {
    async open({ onnx, files }, dtypes) {
      // With `env.wasm.proxy`, it moves these buffers to its worker.
      const lent = (bytes: Uint8Array) => (ort.env?.wasm.proxy ? bytes.slice() : bytes);
      const session = await ort.InferenceSession.create(lent(onnx), {
        ...QUIET,
        executionProviders: providers as Ort.InferenceSession.ExecutionProviderConfig[],
        externalData: files.map(([path, data]) => ({ path, data: lent(data) })),
      });
      return {
        async run(inputs) {
          const feeds = inputs.map(({ shape, bytes }, at) => {
            const { name, array } = elementType(dtypes.inputs[at]);
            const elements = new array(bytes.buffer as ArrayBuffer) as Ort.Tensor.DataType;
            return [session.inputNames[at], new ort.Tensor(name, elements, shape)];
          });
          const results = await session.run(Object.fromEntries(feeds), QUIET);
          return session.outputNames.map((name) => {
            // The engine copies each result into a buffer of its own.
            const { dims, data } = results[name] as Ort.Tensor;
            return { shape: dims, bytes: viewBytes(data as Uint8Array) };
          });
        },
        release: () => session.release(),
      };
    },
  };
}
