// The engine's script. It is built into one file, and fetched on first use: as a module, as the
// engine's worker, and by the engine itself for each of its threads.
import { type Endpoint, expose } from "comlink";
import { instantiate } from "./ort-private/session.js";
import { ownEngine } from "./own-engine.js";
import type { Engine, EngineSession } from "./types.js";
import { type EngineWorker, movedValues, WORKER_NAME } from "./worker-protocol.js";

export { PythonSessions } from "./python-sessions.js";
export { instantiate, ownEngine };

if (globalThis.self?.name === WORKER_NAME && !globalThis.document) {
  let engine: Engine;
  const sessions = new Map<number, EngineSession>();
  const files = new Map<string, Uint8Array>();
  const api: EngineWorker = {
    async start(binary, threads) {
      engine = ownEngine(await instantiate(binary, threads));
    },
    async receive(name, size, offset, piece) {
      if (offset === 0) files.set(name, new Uint8Array(size));
      files.get(name)?.set(piece, offset);
    },
    async open(id, onnx) {
      const graph = { onnx, files: [...files] };
      files.clear();
      sessions.set(id, await engine.open(graph));
    },
    run: async (id, inputs) => movedValues(await (sessions.get(id) as EngineSession).run(inputs)),
    async release(id) {
      await sessions.get(id)?.release();
      sessions.delete(id);
    },
  };
  expose(api, self as Endpoint);
  // Tells `openWorker` that the script runs.
  postMessage(null);
}
