import { type Remote, transfer, wrap } from "comlink";
import { type Asset, assetError } from "../assets/locate.js";
import { abortable } from "../runtime/setup.js";
import { inPieces } from "./pieces.js";
import type { Engine, EngineSession, Graph } from "./types.js";
import { type EngineWorker, movedValues, WORKER_NAME } from "./worker-protocol.js";

/** The package's own engine, in a worker. No request outlives the worker. */
export class WorkerEngine implements Engine {
  readonly #worker: Worker;
  readonly #remote: Remote<EngineWorker>;
  readonly #life = new AbortController();
  #sessions = 0;

  constructor(script: Asset) {
    this.#worker = new Worker(script.url, { type: "module", name: WORKER_NAME });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      const fault = event.message ?? "it is missing, or may not run as a worker of this page";
      this.stop(assetError(script, fault));
    };
    this.#remote = wrap(this.#worker);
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
