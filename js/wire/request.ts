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

// Fresh memory is most of the cost of a large copy, so a worker sends back what it has read.
const MOST_SPARES = 8;
let spares: WeakRef<Uint8Array[]> | undefined;

export function recycle(buffers: readonly Uint8Array[]): void {
  spares = new WeakRef([...buffers, ...(spares?.deref() ?? [])].slice(0, MOST_SPARES));
}

/** A copy of `bytes`, in one of `unused` if one has their size. */
export function copyOf(bytes: Uint8Array, unused = spares?.deref() ?? []): Uint8Array {
  const index = unused.findIndex(({ length }) => length === bytes.length);
  if (index < 0) return new Uint8Array(bytes);
  const [spare] = unused.splice(index, 1) as [Uint8Array];
  spare.set(bytes);
  return spare;
}

/** Makes a request independent of the caller's memory. */
export function snapshot({ buffers }: Request): void {
  for (const [index, bytes] of buffers.entries()) buffers[index] = copyOf(bytes);
}
