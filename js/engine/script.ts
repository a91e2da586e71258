// The package's own engine. It is built into one file, and fetched on first use: as a module, as
// the engine's worker, and by the engine itself for each of its threads.
import { type Endpoint, expose } from "comlink";
import { elementType } from "../tensor/dtypes.js";
import { type OrtModule, Scope } from "./ort-private/module.js";
import { instantiate, type OnnxTensor, SyncSession, type Wanted } from "./ort-private/session.js";
import type { Engine, EngineSession, Signature, Value } from "./types.js";
import { moved, WORKER_NAME } from "./worker-protocol.js";

export { PythonSessions } from "./python-sessions.js";
export { instantiate };

export function ownEngine(ort: OrtModule): Engine {
  return {
    async open(model, dtypes) {
      const session = new SyncSession(ort, model);
      const wanted = session.outputs.map(({ name }, at): Wanted => {
        return [name, elementType(dtypes.outputs[at]).itemSize];
      });
      return {
        async run(values) {
          using scope = new Scope(ort);
          const inputs = session.inputs.map(({ name, type }, at): [string, OnnxTensor] => {
            const { shape, bytes } = values[at] as Value;
            return [name, { type, shape, data: bytes }];
          });
          const outputs = session.run(scope, inputs, wanted);
          return outputs.map(({ shape, data }) => ({ shape, bytes: data.slice() as Uint8Array }));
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
  async open(id: number, onnx: Uint8Array, dtypes: Signature) {
    const model = { onnx, files: [...files] };
    files.clear();
    sessions[id] = await engine.open(model, dtypes);
  },
  run: (id: number, inputs: readonly Value[]) => sessions[id]?.run(inputs).then(moved) ?? [],
  release: (id: number) => sessions[id]?.release().then(() => delete sessions[id]),
};

if (globalThis.self?.name === WORKER_NAME && !globalThis.document) {
  expose(worker, self as Endpoint);
  // Tells `openWorker` that the script runs.
  postMessage(null);
}
