import { classOf, describe, label } from "../describe.js";
import { impliedType } from "./dtypes.js";
import type { Metadata } from "./metadata.js";

/** Raw bytes, or a typed array of the tensor's dtype. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

/** NumPy's limit for one array in Pyodide, and upstream's for `dataSize`. */
export const MAX_BYTES = 2 ** 31 - 1;

// The code of upstream's static binding.
const WRONG_SIZE = 1000013;
const DETACHED = "the buffer is detached, as it is once it has been transferred";

export function isArrayBuffer(value: unknown): value is ArrayBufferLike {
  return value instanceof ArrayBuffer || /^(Shared)?ArrayBuffer$/.test(classOf(value));
}

export function isDetached(source: Bytes): boolean {
  const buffer = ArrayBuffer.isView(source) ? source.buffer : source;
  if (buffer.byteLength > 0) return false;
  try {
    new Uint8Array(buffer);
    return false;
  } catch {
    return true;
  }
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  let index = 0;
  if ((a.byteOffset | b.byteOffset) % 4 === 0) {
    const words = (a.length >>> 4) * 4;
    const left = new Int32Array(a.buffer, a.byteOffset, words);
    if (!sameWords(left, new Int32Array(b.buffer, b.byteOffset, words))) return false;
    index = words * 4;
  }
  while (index < a.length && a[index] === b[index]) index++;
  return index === a.length;
}

/** Four words a step. Every engine is quick at this, which WebKit is not with 64-bit words. */
function sameWords(a: Int32Array, b: Int32Array): boolean {
  for (let at = 0; at < a.length; at += 4) {
    if (a[at] !== b[at] || a[at + 1] !== b[at + 1]) return false;
    if (a[at + 2] !== b[at + 2] || a[at + 3] !== b[at + 3]) return false;
  }
  return true;
}

/** A byte view on a buffer, or on the part of one that a view covers. */
export function viewBytes(source: Bytes): Uint8Array {
  // A detached buffer has no length, and refuses views.
  if (source.byteLength === 0) return new Uint8Array();
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

/** Where a detached buffer must not pass for an empty one. */
export function checkAttached(source: Bytes, subject: string): void {
  if (isDetached(source)) throw new TypeError(`${subject}: ${DETACHED}`);
}

/** A byte view on `source`, which must suit the tensor in type and size. */
export function checkedBytes(source: Bytes, metadata: Metadata, size: number): Uint8Array {
  const { name, shape, type } = metadata;
  const implied = impliedType(source);
  const suits = implied
    ? implied === type || implied.name === "uint8" || implied.array === type.array
    : ArrayBuffer.isView(source) || isArrayBuffer(source);
  // A Uint16Array is float16's bits, but a Float16Array is no uint16.
  if (!suits || (implied?.name === "float16" && implied !== type)) {
    throw new TypeError(
      `${label(name)}: expected an ArrayBuffer, raw bytes or a ${type.array.name} ` +
        `for ${type.name}, got ${describe(source)}`,
    );
  }
  const length = isDetached(source) ? undefined : source.byteLength;
  if (length !== size) {
    const message =
      `${label(name)}: shape [${shape.join(", ")}] of ${type.name} needs ${size} bytes, ` +
      `got ${length ?? `0: ${DETACHED}`}` +
      (shape.includes(-1) ? "; an axis is dynamic: call resize, and then getInputs again" : "");
    throw Object.assign(new RangeError(message), { code: WRONG_SIZE });
  }
  return viewBytes(source);
}
