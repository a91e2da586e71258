// What the engine's worker offers its page, through Comlink.
import { transfer } from "comlink";
import type { Value } from "./types.js";

export const WORKER_NAME = "mstensor-engine";

export interface EngineWorker {
  start(binary: WebAssembly.Module, threads: number): Promise<void>;
  /** Part of a file, for the next `open`. */
  receive(name: string, size: number, offset: number, piece: Uint8Array): Promise<void>;
  open(session: number, onnx: Uint8Array): Promise<void>;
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
