import { type OrtModule, Scope } from "./ort-private/module.js";
import { SyncSession } from "./ort-private/session.js";
import type { Engine } from "./types.js";

/** The package's own build of onnxruntime-web, on this thread. */
export function ownEngine(ort: OrtModule): Engine {
  return {
    async open(graph) {
      const session = new SyncSession(ort, graph);
      const all = [...session.outputs.keys()];
      return {
        async run(inputs) {
          const scope = new Scope(ort);
          try {
            const outputs = session.run(scope, inputs, all);
            return outputs.map((value) => ({ ...value, bytes: new Uint8Array(value.bytes) }));
          } finally {
            scope.close();
          }
        },
        release: async () => session.release(),
      };
    },
  };
}
