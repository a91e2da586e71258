import { describe, label } from "../describe.js";
import { createTensor } from "../tensor/create.js";
import type { MSTensor } from "../tensor/tensor.js";
import { typeOfTensor } from "./elements.js";

const ARRAYS = { float32: Float32Array, int32: Int32Array, bool: Uint8Array };
type SharedType = keyof typeof ARRAYS;

/** As much of TF.js as is used here, so that its package need not be installed. */
interface Tfjs<TfTensor> {
  tensor(values: Float32Array | Int32Array | Uint8Array, shape: never, dtype: SharedType): TfTensor;
}

interface TfTensorLike {
  readonly dtype: string;
  readonly shape: readonly number[];
  data(): Promise<ArrayLike<number>>;
}

const isShared = (dtype: string): dtype is SharedType => Object.hasOwn(ARRAYS, dtype);

/** A copy as a tensor of `tf`, which is the TF.js module. It holds float32, int32 and bool only. */
export function toTfjs<TfTensor>(tensor: MSTensor, tf: Tfjs<TfTensor>): TfTensor {
  const { name: dtype } = typeOfTensor(tensor, "toTfjs");
  if (typeof tf?.tensor !== "function") {
    throw new TypeError(`toTfjs: expected the TF.js module second, got ${describe(tf)}`);
  }
  if (!isShared(dtype)) {
    throw new TypeError(
      `${label(tensor.name)}: expected float32, int32 or bool, which TF.js can hold; ` +
        `got ${dtype}. Convert it first, with ops.astype`,
    );
  }
  return tf.tensor(new ARRAYS[dtype](tensor.getData()), tensor.shape as never, dtype);
}

/** A copy of a TF.js tensor, from any backend. It need not be disposed of. */
export async function fromTfjs(source: TfTensorLike): Promise<MSTensor> {
  if (typeof source?.data !== "function") {
    throw new TypeError(`fromTfjs: expected a TF.js tensor, got ${describe(source)}`);
  }
  const { dtype, shape } = source;
  if (!isShared(dtype)) {
    throw new TypeError(`fromTfjs: expected float32, int32 or bool, got ${dtype}`);
  }
  const values = await source.data();
  // After a widening `cast`, TF.js hands out the old dtype's array: its values count, not its bytes.
  const data = values instanceof ARRAYS[dtype] ? values : new ARRAYS[dtype](values);
  return createTensor({ shape, dtype, data });
}
