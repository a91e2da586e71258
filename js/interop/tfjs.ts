import { describe, label } from "../describe.js";
import { createTensor } from "../tensor/create.js";
import { elementsOf } from "../tensor/elements.js";
import type { MSTensor } from "../tensor/tensor.js";
import { typeOfTensor } from "./elements.js";

const ARRAYS = { float32: Float32Array, int32: Int32Array, bool: Uint8Array };
type SharedType = keyof typeof ARRAYS;

/** As much of TF.js as is used here, so that its package need not be installed. */
export interface TfjsModule<TfTensor> {
  /** Makes one of its tensors. */
  tensor(
    values: Float32Array | Int32Array | Uint8Array,
    shape: never,
    dtype: "float32" | "int32" | "bool",
  ): TfTensor;
}

/** As much of TF.js's tensor as is used here. */
export interface TfjsTensorLike {
  /** The name of the element type. */
  readonly dtype: string;
  /** The length of each axis. */
  readonly shape: readonly number[];
  /** Fetches the values from its backend. */
  data(): Promise<ArrayLike<number>>;
}

const isShared = (dtype: string): dtype is SharedType => Object.hasOwn(ARRAYS, dtype);

/** A copy as a tensor of `tf`, which is the TF.js module. It holds float32, int32 and bool only. */
export function toTfjs<TfTensor>(tensor: MSTensor, tf: TfjsModule<TfTensor>): TfTensor {
  const type = typeOfTensor(tensor, "toTfjs");
  const dtype = type.name;
  if (typeof tf?.tensor !== "function") {
    throw new TypeError(`toTfjs: expected the TF.js module second, got ${describe(tf)}`);
  }
  if (!isShared(dtype)) {
    throw new TypeError(
      `${label(tensor.name)}: expected float32, int32 or bool, which TF.js can hold; ` +
        `got ${dtype}. Convert it first, with ops.astype`,
    );
  }
  const values = elementsOf(type, tensor.getData()) as Float32Array | Int32Array | Uint8Array;
  return tf.tensor(values, tensor.shape as never, dtype);
}

/** A copy of a TF.js tensor, from any backend. It need not be disposed of. */
export async function fromTfjs(source: TfjsTensorLike): Promise<MSTensor> {
  if (typeof source?.data !== "function") {
    throw new TypeError(`fromTfjs: expected a TF.js tensor, got ${describe(source)}`);
  }
  const { dtype, shape } = source;
  if (!isShared(dtype)) {
    throw new TypeError(`fromTfjs: expected float32, int32 or bool, got ${dtype}`);
  }
  const values = await source.data();
  // After a widening `cast`, TF.js hands out the old dtype's array: its values count, not its bytes.
  let data = values instanceof ARRAYS[dtype] ? values : new ARRAYS[dtype](values);
  // It keeps whatever bytes a bool tensor was made from.
  if (dtype === "bool") data = Uint8Array.from(values, (value) => (value ? 1 : 0));
  return createTensor({ shape, dtype, data });
}
