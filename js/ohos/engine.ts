// onnxruntime-web: fetching it, and running plans on it.
import engineFiles from "mstensor:engine-files";
import type * as Ort from "onnxruntime-web";
import { downloadBytes, importScript } from "../assets/download.js";
import { locate, type Manifest } from "../assets/locate.js";
import { viewBytes } from "../tensor/bytes.js";
import { elementType } from "../tensor/dtypes.js";
import { BufferStorage } from "../tensor/storage.js";
import { Tensor } from "../tensor/tensor.js";
import { metadataOf } from "./ports.js";
import { Queue } from "./queue.js";
import { SessionPool } from "./sessions.js";
import type { Settings } from "./settings.js";
import type { Plan, Shapes } from "./translator.js";

type OrtModule = typeof Ort;

// Faults come back as exceptions, which the engine would print too.
const QUIET = { logSeverityLevel: 4 } as const;

const engines = new Map<string | object, Promise<Engine>>();

export async function engineFor({ assets, ort }: Settings): Promise<Engine> {
  const files = await locate(engineFiles, assets);
  const key = ort ?? files.engine.url;
  let engine = engines.get(key);
  if (!engine) {
    const module = ort ? Promise.resolve(ort as OrtModule) : fetchEngine(files);
    engine = module.then((found) => new Engine(found));
    engine.catch(() => engines.delete(key));
    engines.set(key, engine);
  }
  return engine;
}

async function fetchEngine(files: Manifest<"engine" | "engineWasm">): Promise<OrtModule> {
  // The engine would fetch its own binary, but never again after one failure.
  const [ort, binary] = await Promise.all([
    importScript<OrtModule>(files.engine),
    downloadBytes(files.engineWasm),
  ]);
  ort.env.wasm.wasmBinary = binary;
  ort.env.wasm.numThreads = 1;
  ort.env.logLevel = "fatal";
  // Only a session starts the engine. Asking for an empty one has it compile while Python starts.
  await ort.InferenceSession.create(new Uint8Array(), QUIET).catch(() => {});
  ort.env.wasm.wasmBinary = undefined;
  return ort;
}

export class Engine {
  readonly #ort: OrtModule;
  // The engine's calls share one stack, and no session may be released while it runs.
  readonly #queue = new Queue();
  readonly #sessions: SessionPool;

  constructor(ort: OrtModule) {
    this.#ort = ort;
    this.#sessions = new SessionPool(this.#queue, (plan) =>
      ort.InferenceSession.create(new Uint8Array(plan.onnx), {
        ...QUIET,
        executionProviders: ["cpu"],
        externalData: [plan.file, ...plan.weights].map((data, index) => ({
          path: `${index}`,
          data,
        })),
      }),
    );
  }

  /** Rejects if the engine cannot build the plan. */
  async prepare(plan: Plan): Promise<void> {
    await this.#queue.add(() => this.#sessions.get(plan));
  }

  run(plan: Plan, shapes: Shapes, data: readonly ArrayBuffer[]): Promise<Tensor[]> {
    return this.#queue.add(async () => {
      const session = await this.#sessions.get(plan);
      const inputs = plan.inputs.map((port, index) => {
        const { name, array } = elementType(port.dtype);
        const elements = new array(data[index] as ArrayBuffer) as Ort.Tensor.DataType;
        return [port.onnx_name, new this.#ort.Tensor(name, elements, shapes[index])];
      });
      const results = await session.run(Object.fromEntries(inputs), QUIET);
      return plan.outputs.map((port) => {
        // The engine copies each result into a buffer of its own.
        const result = results[port.onnx_name] as Ort.Tensor;
        const storage = new BufferStorage(viewBytes(result.data as Uint8Array));
        return new Tensor(metadataOf(port, result.dims), storage);
      });
    });
  }
}
