// The page's side of the model worker.
import { type Remote, wrap } from "comlink";
import type { ModelWorkerApi } from "./worker.js";

interface Engine {
  worker: Worker;
  remote: Remote<ModelWorkerApi>;
  ended: Promise<never>;
  end(reason: Error): void;
}

let engine: Engine | undefined;

/** Rejects if the worker ends first, which Comlink alone would never tell. */
export function withEngine<T>(ask: (remote: Remote<ModelWorkerApi>) => Promise<T>): Promise<T> {
  engine ??= startEngine();
  return Promise.race([ask(engine.remote), engine.ended]);
}

export function stopEngine(reason: Error): void {
  engine?.worker.terminate();
  engine?.end(reason);
  engine = undefined;
}

function startEngine(): Engine {
  const worker = new Worker(new URL("model-worker.js", import.meta.url), { type: "module" });
  worker.onerror = ({ message = "its script did not load" }) =>
    stopEngine(new Error(`the model worker failed: ${message}`));
  let end: Engine["end"] = () => {};
  const ended = new Promise<never>((_, reject) => {
    end = reject;
  });
  return { worker, remote: wrap(worker), ended, end };
}
