import { transfer, wrap } from "comlink";
import { abortable } from "../abortable.js";
import { downloadScript } from "../assets/download.js";
import { openWorker } from "../assets/open-worker.js";
import { inPieces } from "./pieces.js";
import type * as Script from "./script.js";
import { type EngineFiles, fetchEngine } from "./start.js";
import type { Engine } from "./types.js";
import { moved, WORKER_NAME } from "./worker-protocol.js";

/** The package's own engine, in a worker. No request outlives the worker. */
export async function engineInWorker(files: EngineFiles, threads: number): Promise<Engine> {
  // With the script's text kept too, a restart needs no server.
  const [text, binary] = await fetchEngine(files, "text", downloadScript);
  const worker = await openWorker(files.engine, WORKER_NAME, Promise.resolve(text));
  const [remote, life] = [wrap<typeof Script.worker>(worker), new AbortController()];
  const answer = <Result>(request: Promise<Result>) => abortable(request, life.signal);
  const stop = (reason: unknown) => {
    worker.terminate();
    life.abort(reason);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    stop(new Error(`the engine's worker failed: ${event.message}`));
  };
  await answer(remote.start(binary, threads).catch(stop));
  let opened = 0;
  return {
    async open({ onnx, files }, dtypes) {
      const id = ++opened;
      for (const [name, bytes] of files) {
        await inPieces(bytes, (piece, offset) =>
          answer(remote.receive(name, bytes.length, offset, movedCopy(piece))),
        );
      }
      await answer(remote.open(id, movedCopy(onnx), dtypes));
      return {
        run: (inputs) => answer(remote.run(id, moved(inputs))),
        release: async () => void (await answer(remote.release(id)).catch(() => {})),
      };
    },
    stop,
    ended: life.signal,
  };
}

/** Posting a view would copy all of its buffer. */
function movedCopy(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(bytes);
  return transfer(copy, [copy.buffer]);
}
