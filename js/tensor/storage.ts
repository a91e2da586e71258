/** Where a tensor's bytes live: in an ArrayBuffer, or in Pyodide's heap. */
export interface Storage {
  /** The memory that holds the bytes at `offset`. Heap growth empties it: use it at once. */
  memory(): Uint8Array;
  readonly offset: number;
  /** A deep copy of `tensor`, where its home makes that itself. */
  clone?<Tensor>(tensor: Tensor): Tensor;
  /** Where `memory` is only a copy, this stores what was written to one. */
  flush?(bytes: Uint8Array): void;
  release?(): void;
}

/** Bytes whose size the garbage collector sees, so that nobody has to dispose of them. */
export class BufferStorage implements Storage {
  readonly offset = 0;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  memory(): Uint8Array {
    return this.#bytes;
  }
}
