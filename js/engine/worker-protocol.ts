// What the engine's worker offers its page, through Comlink.
import { transfer } from "comlink";
import type { Graph, Value } from "./types.js";

export const WORKER_NAME = "mstensor-engine";

export interface EngineWorker {
  start(binary: WebAssembly.Module, threads: number): Promise<void>;
  open(session: number, graph: Graph): Promise<void>;
  run(session: number, inputs: readonly Value[]): Promise<Value[]>;
  release(session: number): Promise<void>;
}

/** Marks the values' buffers to be moved, not copied. */
export function movedValues<Values extends readonly Value[]>(values: Values): Values {
  return transfer(
    values,
    values.map(({ bytes }) => bytes.buffer as ArrayBuffer),
  );
}
