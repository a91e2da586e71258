// The package's own engine. It is built into one file, and fetched on first use: as a module, as
// the engine's worker, and by the engine itself for each of its threads.
import { type Endpoint, expose } from "comlink";
import { type DataType, elementType } from "../tensor/dtypes.js";
import { type OrtModule, Scope } from "./ort-private/module.js";
import { instantiate, SyncSession } from "./ort-private/session.js";
import type { Engine, EngineSession, Value } from "./types.js";
import { moved, WORKER_NAME } from "./worker-protocol.js";

export { PythonSessions } from "./python-sessions.js";
export { instantiate };

export function ownEngine(ort: OrtModule): Engine {
  return {
    async open(model, dtypes) {
      const session = new SyncSession(ort, model);
      const wanted = dtypes.map((dtype, index) => [index, elementType(dtype).itemSize] as const);
      return {
        async run(values) {
          using scope = new Scope(ort);
          const inputs = values.map(({ shape, bytes }, index) => {
            return { type: session.inputs[index]?.type as number, shape, data: bytes };
          });
          return session.run(scope, inputs, wanted).map(({ shape, data }, index) => {
            return { dtype: dtypes[index] as DataType, shape, bytes: (data as Uint8Array).slice() };
          });
        },
        release: async () => session.release(),
      };
    },
  };
}

let engine: Engine;
const files = new Map<string, Uint8Array>();
const sessions: Record<number, EngineSession> = {};

/** What the engine's worker offers its page. */
export const worker = {
  async start(binary: WebAssembly.Module, threads: number) {
    engine = ownEngine(await instantiate(binary, threads));
  },
  /** Part of a file, for the next `open`. */
  receive(name: string, size: number, offset: number, piece: Uint8Array) {
    if (offset === 0) files.set(name, new Uint8Array(size));
    files.get(name)?.set(piece, offset);
  },
  async open(id: number, onnx: Uint8Array, outputs: readonly DataType[]) {
    const model = { onnx, files: [...files] };
    files.clear();
    sessions[id] = await engine.open(model, outputs);
  },
  run: (id: number, inputs: readonly Value[]) =>
    sessions[id]?.run(inputs).then(moved) as Promise<Value[]>,
  release: (id: number) => sessions[id]?.release().then(() => delete sessions[id]),
};

if (globalThis.self?.name === WORKER_NAME && !globalThis.document) {
  expose(worker, self as Endpoint);
  // Tells `openWorker` that the script runs.
  postMessage(null);
}
