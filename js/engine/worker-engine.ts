import { type Remote, transfer, wrap } from "comlink";
import { abortable } from "../abortable.js";
import { downloadScript } from "../assets/download.js";
import { openWorker } from "../assets/open-worker.js";
import { inPieces } from "./pieces.js";
import { type EngineFiles, fetchEngine } from "./start.js";
import type { Engine, EngineSession, Graph } from "./types.js";
import { type EngineWorker, movedValues, WORKER_NAME } from "./worker-protocol.js";

export async function engineInWorker(files: EngineFiles, threads: number): Promise<Engine> {
  // With the script's text kept too, a restart needs no server.
  const [text, binary] = await fetchEngine(files, "text", downloadScript);
  const engine = new WorkerEngine(
    await openWorker(files.engine, WORKER_NAME, Promise.resolve(text)),
  );
  try {
    await engine.start(binary, threads);
  } catch (error) {
    engine.stop(error);
    throw error;
  }
  return engine;
}

/** The package's own engine, in a worker. No request outlives the worker. */
class WorkerEngine implements Engine {
  readonly #worker: Worker;
  readonly #remote: Remote<EngineWorker>;
  readonly #life = new AbortController();
  #sessions = 0;

  constructor(worker: Worker) {
    this.#worker = worker;
    worker.onerror = (event) => {
      event.preventDefault();
      this.stop(new Error(`the engine's worker failed: ${event.message}`));
    };
    this.#remote = wrap(worker);
  }

  get hasEnded(): boolean {
    return this.#life.signal.aborted;
  }

  start(binary: WebAssembly.Module, threads: number): Promise<void> {
    return this.#answer(this.#remote.start(binary, threads));
  }

  async open({ onnx, files }: Graph): Promise<EngineSession> {
    const id = ++this.#sessions;
    for (const [name, bytes] of files) {
      await inPieces(bytes, (piece, offset) =>
        this.#answer(this.#remote.receive(name, bytes.length, offset, movedCopy(piece))),
      );
    }
    await this.#answer(this.#remote.open(id, movedCopy(onnx)));
    return {
      run: (inputs) => this.#answer(this.#remote.run(id, movedValues(inputs))),
      release: () => this.#answer(this.#remote.release(id)).catch(() => {}),
    };
  }

  stop(reason: unknown): void {
    this.#worker.terminate();
    this.#life.abort(reason);
  }

  #answer<Result>(request: Promise<Result>): Promise<Result> {
    return abortable(request, this.#life.signal);
  }
}

/** Posting a view would copy all of its buffer. */
function movedCopy(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(bytes);
  return transfer(copy, [copy.buffer]);
}
