// A tensor's bytes as numbers.
import { getFloat16 } from "@petamoriken/float16";
import type { ElementType } from "./dtypes.js";

/** Any typed array. Float16Array is among them if the program's libraries declare it. */
export type TypedArray<Memory extends ArrayBufferLike = ArrayBufferLike> =
  | Int8Array<Memory>
  | Int16Array<Memory>
  | Int32Array<Memory>
  | BigInt64Array<Memory>
  | Uint8Array<Memory>
  | Uint8ClampedArray<Memory>
  | Uint16Array<Memory>
  | Uint32Array<Memory>
  | BigUint64Array<Memory>
  | Float32Array<Memory>
  | Float64Array<Memory>
  | (typeof globalThis extends { Float16Array: { of(): infer Halves } } ? Halves : never);

/**
 * The typed array on `buffer`, with float16 as its bits. Any byte but 0 is a true bool, and becomes
 * 1 in place, since other libraries compute with the bytes.
 */
export function elementsOf(type: ElementType, buffer: ArrayBuffer): TypedArray<ArrayBuffer> {
  const elements = new type.array(buffer) as TypedArray<ArrayBuffer>;
  if (type.name === "bool") {
    for (let index = 0; index < elements.length; index++) elements[index] &&= 1;
  }
  return elements;
}

/** `elementsOf`, but float16 gives its values: as float32 where there is no Float16Array. */
export function valuesOf(type: ElementType, buffer: ArrayBuffer): TypedArray<ArrayBuffer> {
  if (type.name !== "float16") return elementsOf(type, buffer);
  const { Float16Array } = globalThis as { Float16Array?: Float32ArrayConstructor };
  if (Float16Array) return new Float16Array(buffer);
  const halves = new DataView(buffer);
  return new Float32Array(buffer.byteLength / 2).map((_, at) => getFloat16(halves, at * 2, true));
}
