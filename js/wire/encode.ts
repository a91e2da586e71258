// JavaScript values to messages for Python; py_src/mstensor/bridge/decode.py reads them.
import { classOf, describe, isBlob } from "../describe.js";
import { DisposedError } from "../errors.js";
import { type FrameSource, frameArgument } from "../images/argument.js";
import { type Bytes, isArrayBuffer, isDetached, MAX_BYTES, viewBytes } from "../tensor/bytes.js";
import { DataType, impliedType } from "../tensor/dtypes.js";
import { ownTensor } from "../tensor/foreign.js";
import { bytesOf, stateOf, storageOf, Tensor, type TensorState } from "../tensor/tensor.js";
import { type Caller, type Handle, HeapStorage } from "./handle.js";
import { handleOf, methodOf } from "./py-object.js";
import type { Callback, CopiedTensor, Request } from "./request.js";

// Deep native recursion kills Pyodide.
const MAX_NESTING = 64;

let nextCallbackId = 1;

/** Writes one message. */
export class Encoder {
  readonly #session: Caller;
  readonly #buffers: Uint8Array[] = [];
  readonly #files: (Blob | Uint8Array)[] = [];
  readonly #handles: number[] = [];
  readonly #tensors: CopiedTensor[] = [];
  readonly #callbacks: [number, Callback][] = [];
  readonly #reading: Promise<unknown>[] = [];
  /** The node of each tensor that lives elsewhere, frame and file, so that each is sent once. */
  readonly #nodes = new Map<object, string>();

  constructor(session: Caller) {
    this.#session = session;
  }

  request(message: string): Request {
    return {
      text: `[${message},[${this.#callbacks.map(([id]) => id)}]]`,
      buffers: this.#buffers,
      files: this.#files.length ? this.#files : undefined,
      handles: this.#handles,
      tensors: this.#tensors,
      callbacks: this.#callbacks,
      ready: this.#reading.length ? handled(Promise.all(this.#reading)) : undefined,
    };
  }

  handle(handle: Handle): number {
    if (handle.released) throw new DisposedError("this Python object was disposed");
    if (handle.session !== this.#session) {
      throw new TypeError("expected a Python object of this runtime, got one of another");
    }
    this.#handles.push(handle.id);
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
    if (value instanceof Tensor) return this.#tensor(value);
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
    if (/^(VideoFrame|ImageBitmap)$/.test(classOf(value))) return this.#frame(value as FrameSource);
    if (isBlob(value)) return this.#once(value, () => this.#file(value));
    if (classOf(value) === "MSTensor") {
      return this.#once(value, () => this.#copy(stateOf(ownTensor(value) as Tensor)));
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
    const id = nextCallbackId++;
    this.#callbacks.push([id, callback]);
    return `{"callback":${id}}`;
  }

  #raw(tag: string, bytes: Uint8Array, dtype: DataType, shape: number[]): string {
    return `{"${tag}":${this.#buffers.push(bytes) - 1},"dtype":${dtype},"shape":[${shape}]}`;
  }

  #frame(source: FrameSource): string {
    const { width, height, pixels } = frameArgument(source, !this.#session.channel.remote);
    const isLate = pixels instanceof Promise;
    const index = this.#buffers.length;
    if (isLate) this.#wait(pixels.then(({ data }) => (this.#buffers[index] = viewBytes(data))));
    const bytes = isLate ? new Uint8Array() : viewBytes(pixels.data);
    return this.#raw("array", bytes, DataType.NUMBER_TYPE_UINT8, [height, width, 4]);
  }

  #file(blob: Blob & { name?: string }): string {
    const index = this.#files.push(blob) - 1;
    if (!this.#session.channel.remote) {
      if (blob.size > MAX_BYTES) {
        throw new RangeError(
          `expected at most ${MAX_BYTES} bytes in a file, got ${blob.size}; use spawn(), ` +
            "whose Python reads a file in pieces",
        );
      }
      this.#wait(blob.arrayBuffer().then((bytes) => (this.#files[index] = new Uint8Array(bytes))));
    }
    return `{"file":${index},"name":${JSON.stringify(blob.name ?? "")}}`;
  }

  #wait(reading: Promise<unknown>): void {
    this.#reading.push(handled(reading));
  }

  #once(value: object, write: () => string): string {
    const node = this.#nodes.get(value) ?? write();
    this.#nodes.set(value, node);
    return node;
  }

  #tensor(tensor: Tensor): string {
    const state = stateOf(tensor);
    const storage = storageOf(state);
    return storage instanceof HeapStorage && storage.session === this.#session
      ? `{"tensor":${storage.id}}`
      : this.#once(tensor, () => this.#copy(state));
  }

  #copy(state: TensorState): string {
    // Another runtime may share our heap, whose growth would empty a view on it.
    const isInHeap = state.storage instanceof HeapStorage && !this.#session.channel.remote;
    const index = this.#buffers.push(isInHeap ? bytesOf(state).slice() : bytesOf(state)) - 1;
    const { writes, version, readOnly } = state;
    if (!readOnly) this.#tensors.push({ state, index, writes, version });
    const { name, shape, type, format, quantParams, quantAxis } = state.metadata;
    return (
      `{"copy":${index},"dtype":${type.dtype},"shape":[${shape}],"format":${format},` +
      `"name":${JSON.stringify(name)},"quantParams":${this.value(quantParams)},` +
      `"quantAxis":${quantAxis}}`
    );
  }
}

/** If the call is refused for another reason, nobody waits for this. */
function handled(reading: Promise<unknown>): Promise<unknown> {
  reading.catch(() => {});
  return reading;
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
      "ImageData, ImageBitmap, VideoFrame, Blob, primitive, array, plain object, function or PyObject",
  );
}
