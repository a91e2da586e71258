// What the engine's worker and its page share.
import { transfer } from "comlink";
import type { Value } from "./types.js";

export const WORKER_NAME = "mstensor-engine";

/** Marks the values' buffers to be moved, not copied. */
export function moved<Values extends readonly Value[]>(values: Values): Values {
  const buffers = values.map(({ bytes }) => bytes.buffer as ArrayBuffer);
  return transfer(values, buffers);
}
