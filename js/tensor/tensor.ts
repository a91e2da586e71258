// Every entry point's types reach this file, so users need not add the library themselves.
/// <reference lib="esnext.disposable" preserve="true" />
import { describe, label } from "../describe.js";
import { DISPOSE } from "../disposal.js";
import { DisposedError } from "../errors.js";
import { type Bytes, checkedBytes, sameBytes } from "./bytes.js";
import type { DataType, Format } from "./dtypes.js";
import { countElements, type Metadata, type QuantParam } from "./metadata.js";
import { BufferStorage, type Storage } from "./storage.js";

/** OpenHarmony's MSTensor, and more. The metadata never changes; the contents can. */
export interface MSTensor extends Disposable {
  readonly name: string;
  /** A fresh array on each read. */
  readonly shape: number[];
  readonly elementNum: number;
  readonly dtype: DataType;
  readonly format: Format;
  /** In bytes. */
  readonly dataSize: number;
  /** Row-major steps, in elements. */
  readonly strides: number[];
  readonly byteStrides: number[];
  readonly itemSize: number;
  readonly device: "cpu";
  readonly quantParams: QuantParam[];
  /** The channel axis, if there is one quant param a channel. */
  readonly quantAxis: number | null;
  /** A fresh copy of the bytes. */
  getData(): ArrayBuffer;
  /** Copies in exactly `dataSize` bytes: raw, or as a typed array of this dtype. */
  setData(source: Bytes): void;
  /** `getData` into memory that the caller owns, under `setData`'s rules. */
  copyTo(target: Bytes): void;
  /** A deep copy. */
  clone(): MSTensor;
  /** Whether dtype, shape and bytes are the same. Names play no part. */
  equals(other: MSTensor): boolean;
  /** Frees the bytes. Harmless twice; later data access throws a DisposedError. */
  dispose(): void;
}

/** What the rest of the package may know of a tensor. */
export interface TensorState {
  readonly metadata: Metadata;
  readonly size: number;
  storage: Storage | undefined;
  /** Counts the writes, so that a slow copy back never undoes a later one. */
  writes: number;
}

export let stateOf: (tensor: Tensor) => TensorState;

export class Tensor implements MSTensor {
  readonly #state: TensorState;

  static {
    stateOf = (tensor) => tensor.#state;
  }

  /** With no storage, the tensor gets a zeroed ArrayBuffer. */
  constructor(metadata: Metadata, storage?: Storage) {
    const size = countElements(metadata.shape) * metadata.type.itemSize;
    storage ??= new BufferStorage(new Uint8Array(size));
    this.#state = { metadata, size, storage, writes: 0 };
  }

  // Also keeps frameworks such as Vue from wrapping a tensor in a proxy.
  get [Symbol.toStringTag](): string {
    return "MSTensor";
  }

  get name(): string {
    return this.#state.metadata.name;
  }

  get shape(): number[] {
    return this.#state.metadata.shape.slice();
  }

  get elementNum(): number {
    return this.#state.size / this.itemSize;
  }

  get dtype(): DataType {
    return this.#state.metadata.type.dtype;
  }

  get format(): Format {
    return this.#state.metadata.format;
  }

  get dataSize(): number {
    return this.#state.size;
  }

  get strides(): number[] {
    const { shape } = this.#state.metadata;
    return shape.map((_, axis) => countElements(shape.slice(axis + 1)));
  }

  get byteStrides(): number[] {
    return this.strides.map((stride) => stride * this.itemSize);
  }

  get itemSize(): number {
    return this.#state.metadata.type.itemSize;
  }

  get device(): "cpu" {
    return "cpu";
  }

  get quantParams(): QuantParam[] {
    return this.#state.metadata.quantParams.map((param) => ({ ...param }));
  }

  get quantAxis(): number | null {
    return this.#state.metadata.quantAxis;
  }

  getData(): ArrayBuffer {
    const { buffer, byteOffset, length } = bytesOf(this.#state);
    return buffer.slice(byteOffset, byteOffset + length) as ArrayBuffer;
  }

  setData(source: Bytes): void {
    const state = this.#state;
    const storage = storageOf(state);
    const bytes = checkedBytes(source, state.metadata, state.size);
    storage.memory().set(bytes, storage.offset);
    state.writes++;
  }

  copyTo(target: Bytes): void {
    const state = this.#state;
    const bytes = bytesOf(state);
    checkedBytes(target, state.metadata, state.size).set(bytes);
  }

  clone(): Tensor {
    return (
      storageOf(this.#state).clone?.(this) ??
      new Tensor(this.#state.metadata, new BufferStorage(new Uint8Array(this.getData())))
    );
  }

  equals(other: MSTensor): boolean {
    if (!(other instanceof Tensor)) {
      throw new TypeError(`${label(this.name)}: expected an MSTensor, got ${describe(other)}`);
    }
    const [ours, theirs] = [bytesOf(this.#state), bytesOf(other.#state)];
    return (
      this.dtype === other.dtype && `${this.shape}` === `${other.shape}` && sameBytes(ours, theirs)
    );
  }

  dispose(): void {
    const { storage } = this.#state;
    this.#state.storage = undefined;
    storage?.release?.();
  }

  [DISPOSE](): void {
    this.dispose();
  }
}

export function storageOf({ storage, metadata }: TensorState): Storage {
  if (storage) return storage;
  throw new DisposedError(
    `${label(metadata.name)} was disposed; clone() a tensor to keep it for longer`,
  );
}

/** A view on the bytes, valid until Python next runs. It must never reach a user. */
export function bytesOf(state: TensorState): Uint8Array {
  const storage = storageOf(state);
  return storage.memory().subarray(storage.offset, storage.offset + state.size);
}
