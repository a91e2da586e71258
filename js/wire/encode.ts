// JavaScript values to messages for Python; py_src/mstensor/bridge/decode.py reads them.
import { classOf, describe } from "../describe.js";
import { DisposedError } from "../errors.js";
import { type Bytes, isArrayBuffer, isDetached, MAX_BYTES, viewBytes } from "../tensor/bytes.js";
import { DataType, impliedType } from "../tensor/dtypes.js";
import { ownTensor } from "../tensor/foreign.js";
import { bytesOf, stateOf, storageOf, Tensor, type TensorState } from "../tensor/tensor.js";
import { type Caller, type Handle, HeapStorage } from "./handle.js";
import { Loan } from "./loans.js";
import type { Packet } from "./packet.js";
import { handleOf, methodOf } from "./py-object.js";

// Deep native recursion kills Pyodide.
const MAX_NESTING = 64;

export type Callback = (...args: unknown[]) => unknown;

/** A session, with the functions that its Python can still call. */
export interface Sender extends Caller {
  readonly callbacks: Map<number, Callback>;
  nextCallbackId: number;
}

/** Writes one message. */
export class Encoder {
  readonly #session: Sender;
  readonly #buffers: Uint8Array[] = [];
  /** The tensors that live elsewhere, and their places among the buffers. */
  readonly #copies = new Map<TensorState, number>();
  readonly #foreign = new Map<object, Tensor>();
  readonly #callbacks: [number, Callback][] = [];

  constructor(session: Sender) {
    this.#session = session;
  }

  /**
   * Only a finished message hands its callbacks to the session. With `lend`, the tensors that were
   * copied take Python's writes, until the packet's `end`.
   */
  packet(message: string, lend = false): Packet {
    let ids = "";
    for (const [id, callback] of this.#callbacks) {
      this.#session.callbacks.set(id, callback);
      ids += ids ? `,${id}` : id;
    }
    const buffers = this.#buffers;
    if (!lend || this.#copies.size === 0) return { text: `[${message},[${ids}],[]]`, buffers };
    const loans = new Map<number, Loan>();
    for (const [state, index] of this.#copies) loans.set(index, Loan.of(state, this.#session));
    const names = JSON.stringify([...loans].map(([index, { id }]) => [index, id]));
    return {
      text: `[${message},[${ids}],${names}]`,
      buffers,
      writeBack: (index, bytes) => loans.get(index)?.writeBack(bytes),
      end() {
        for (const loan of loans.values()) loan.end();
      },
    };
  }

  handle(handle: Handle): number {
    if (handle.released) throw new DisposedError("this Python object was disposed");
    if (handle.session !== this.#session) {
      throw new TypeError("expected a Python object of this runtime, got one of another");
    }
    return handle.id;
  }

  value(value: unknown, depth = 0): string {
    switch (typeof value) {
      case "number":
        return encodeNumber(value);
      case "string":
      case "boolean":
        return JSON.stringify(value);
      case "bigint":
        return `{"bigint":"${value.toString(16)}"}`;
      case "undefined":
        return "null";
      case "object":
      case "function":
        return value === null ? "null" : this.#object(value, depth);
      default:
        throw unsupported(value);
    }
  }

  #object(value: object, depth: number): string {
    if (value instanceof Tensor) return this.#tensor(stateOf(value));
    if (depth > MAX_NESTING) {
      throw new RangeError(
        `expected containers nested at most ${MAX_NESTING} deep; the value is deeper, or holds itself`,
      );
    }
    if (Array.isArray(value)) {
      let items = "";
      for (const item of value) items += `${items && ","}${this.value(item, depth + 1)}`;
      return `[${items}]`;
    }
    const handle = handleOf(value);
    if (handle) return `{"object":${this.handle(handle)}}`;
    if (typeof value === "function") return this.#function(value as Callback);
    if (ArrayBuffer.isView(value) || isArrayBuffer(value)) {
      const bytes = passedBytes(value, value);
      const type = impliedType(value);
      return type
        ? this.#raw("array", bytes, type.dtype, [bytes.length / type.itemSize])
        : this.#raw("bytes", bytes, DataType.NUMBER_TYPE_UINT8, [bytes.length]);
    }
    if (classOf(value) === "ImageData") {
      const { data, height, width } = value as ImageData;
      const dtype = impliedType(data)?.dtype as DataType;
      return this.#raw("array", passedBytes(data, value), dtype, [height, width, 4]);
    }
    const foreign = this.#foreign.get(value) ?? ownTensor(value);
    if (foreign) {
      this.#foreign.set(value, foreign);
      return this.#tensor(stateOf(foreign));
    }
    const prototype = Object.getPrototypeOf(value);
    const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
    if (!isPlain || classOf(value) !== "Object") throw unsupported(value);
    const entries = Object.entries(value).map(
      ([key, item]) => `[${JSON.stringify(key)},${this.value(item, depth + 1)}]`,
    );
    return `{"dict":[${entries}]}`;
  }

  #function(callback: Callback): string {
    const method = methodOf(callback);
    if (method?.[0].session === this.#session) {
      return `{"object":${this.handle(method[0])},"member":${JSON.stringify(method[1])}}`;
    }
    const id = this.#session.nextCallbackId++;
    this.#callbacks.push([id, callback]);
    return `{"callback":${id}}`;
  }

  #raw(tag: string, bytes: Uint8Array, dtype: DataType, shape: number[]): string {
    return `{"${tag}":${this.#buffers.push(bytes) - 1},"dtype":${dtype},"shape":[${shape}]}`;
  }

  #tensor(state: TensorState): string {
    const storage = storageOf(state);
    if (storage instanceof HeapStorage && storage.session === this.#session) {
      return `{"tensor":${storage.id}}`;
    }
    let index = this.#copies.get(state);
    if (index === undefined) {
      // Another runtime may share our heap, whose growth would empty a view on it.
      const bytes = storage instanceof HeapStorage ? bytesOf(state).slice() : bytesOf(state);
      index = this.#buffers.push(bytes) - 1;
      this.#copies.set(state, index);
    }
    const { name, shape, type, format, quantParams, quantAxis } = state.metadata;
    return (
      `{"copy":${index},"dtype":${type.dtype},"shape":[${shape}],"format":${format},` +
      `"name":${JSON.stringify(name)},"quantParams":${this.value(quantParams)},` +
      `"quantAxis":${quantAxis}}`
    );
  }
}

function passedBytes(source: Bytes, value: object): Uint8Array {
  if (isDetached(source)) throw new TypeError(`cannot pass a detached ${describe(value)}`);
  if (source.byteLength > MAX_BYTES) {
    throw new RangeError(
      `expected at most ${MAX_BYTES} bytes in one ${describe(value)}, got ${source.byteLength}`,
    );
  }
  return viewBytes(source);
}

function encodeNumber(value: number): string {
  if (Object.is(value, -0)) return '{"negativeZero":1}';
  // Python's JSON reads NaN and Infinity, and takes a number with an exponent for a float.
  return Number.isInteger(value) && !Number.isSafeInteger(value)
    ? value.toExponential()
    : `${value}`;
}

function unsupported(value: unknown): TypeError {
  return new TypeError(
    `cannot pass ${describe(value)} to Python; expected a tensor, typed array, ArrayBuffer, ` +
      "ImageData, primitive, array, plain object, function or PyObject",
  );
}
