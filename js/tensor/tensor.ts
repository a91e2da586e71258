// Every entry point's types reach this file, so users need not add the library themselves.
/// <reference lib="esnext.disposable" preserve="true" />
import { classOf, describe, label } from "../describe.js";
import { DISPOSE } from "../disposal.js";
import { DisposedError } from "../errors.js";
import { type Bytes, checkedBytes, sameBytes } from "./bytes.js";
import type { DataType, Format } from "./dtypes.js";
import { type TypedArray, valuesOf } from "./elements.js";
import { countElements, type Metadata, type QuantParam } from "./metadata.js";
import { description, firstValues, summary, type TensorDescription } from "./show.js";
import { BufferStorage, type Storage } from "./storage.js";

/** OpenHarmony's MSTensor, and more. The metadata never changes; the contents can. */
export interface MSTensor extends Disposable {
  /** Empty if it has none. */
  readonly name: string;
  /** The length of each axis, as a fresh array on each read. */
  readonly shape: number[];
  /** The number of elements. */
  readonly elementNum: number;
  /** The type of the elements. */
  readonly dtype: DataType;
  /** What the axes mean, such as NHWC. It is a label: the data is always row-major. */
  readonly format: Format;
  /** In bytes. */
  readonly dataSize: number;
  /** Row-major steps, in elements. */
  readonly strides: number[];
  /** Row-major steps, in bytes. */
  readonly byteStrides: number[];
  /** The bytes of one element. */
  readonly itemSize: number;
  /** Where the data is. */
  readonly device: "cpu";
  /** How the integers stand for real values: none, one for all, or one a channel. */
  readonly quantParams: QuantParam[];
  /** The channel axis, if there is one quant param a channel. */
  readonly quantAxis: number | null;
  /** A fresh copy of the bytes. */
  getData(): ArrayBuffer;
  /**
   * A fresh copy of the values, in the dtype's own array. Bools are a Uint8Array of 0 and 1. Where
   * the engine has no Float16Array, float16 gives the same values in a Float32Array.
   * @example const scores = result.toTypedArray() as Float32Array
   */
  toTypedArray(): TypedArray<ArrayBuffer>;
  /** What the tensor is, without its data. `JSON.stringify` calls this. */
  toJSON(): TensorDescription;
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
  /** Counts the calls of `setData`, so that a slow copy back never undoes a later one. */
  writes: number;
  /** Counts those, and the writes that were copied back from Python. */
  version: number;
  /** For a callback's argument, why a write could not reach Python. */
  readOnly?: string;
  /** What a `setData` was refused with, for that reason. */
  refusal?: Error;
}

export let stateOf: (tensor: Tensor) => TensorState;

export class Tensor implements MSTensor {
  /** A browser's console shows a tensor by its fields. */
  readonly #is: string;
  readonly #state: TensorState;

  static {
    stateOf = (tensor) => tensor.#state;
  }

  /** With no storage, the tensor gets a zeroed ArrayBuffer. */
  constructor(metadata: Metadata, storage?: Storage) {
    const size = countElements(metadata.shape) * metadata.type.itemSize;
    storage ??= new BufferStorage(new Uint8Array(size));
    this.#is = summary(metadata);
    this.#state = { metadata, size, storage, writes: 0, version: 0 };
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

  toTypedArray(): TypedArray<ArrayBuffer> {
    return valuesOf(this.#state.metadata.type, this.getData());
  }

  toJSON(): TensorDescription {
    return description(this.#state.metadata, this.#state.size);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    let contents = "disposed";
    try {
      contents = firstValues(this.#state.metadata, bytesOf(this.#state));
    } catch {
      // It was disposed of, or its runtime has ended.
    }
    return `MSTensor ${this.#is} { ${contents} }`;
  }

  setData(source: Bytes): void {
    const state = this.#state;
    const storage = storageOf(state);
    const bytes = checkedBytes(source, state.metadata, state.size);
    if (state.readOnly) {
      state.refusal = new TypeError(
        `${label(this.name)}: a write would not reach Python, since ${state.readOnly}. ` +
          "For a tensor of your own, clone() it",
      );
      throw state.refusal;
    }
    storage.memory().set(bytes, storage.offset);
    state.writes++;
    state.version++;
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
    if (classOf(other) !== "MSTensor") {
      throw new TypeError(`${label(this.name)}: expected an MSTensor, got ${describe(other)}`);
    }
    const theirs = #state in other ? bytesOf(other.#state) : new Uint8Array(other.getData());
    const ours = bytesOf(this.#state);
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
