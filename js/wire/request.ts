import { copyOf } from "../tensor/spares.js";
import type { TensorState } from "../tensor/tensor.js";
import type { Packet } from "./packet.js";

export type Callback = (...args: unknown[]) => unknown;

/** A tensor that lives outside the heap, as it was when a call was made. */
export interface CopiedTensor {
  readonly state: TensorState;
  readonly index: number;
  readonly writes: number;
  readonly version: number;
}

/** A message to Python, with what the session must know to send it. */
export interface Request extends Packet {
  readonly buffers: Uint8Array[];
  /** The Python objects that it names, which decide where it can run. */
  readonly handles: readonly number[];
  readonly tensors: readonly CopiedTensor[];
  readonly callbacks: readonly [id: number, Callback][];
  /** Resolves once its frames and files have been read. */
  readonly ready?: Promise<unknown>;
}

/** Makes a request independent of the caller's memory. */
export function snapshot({ buffers }: Request): void {
  for (const [index, bytes] of buffers.entries()) buffers[index] = copyOf(bytes);
}
