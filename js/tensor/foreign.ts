// Tensors from another copy of this package, such as the one that an iframe has imported.
import { classOf } from "../describe.js";
import { checkedMetadata } from "./metadata.js";
import { type MSTensor, Tensor } from "./tensor.js";

/** One of our tensors that stands for `value`, if that is a tensor of any copy of the package. */
export function ownTensor(value: unknown): Tensor | undefined {
  if (value instanceof Tensor) return value;
  if (classOf(value) !== "MSTensor") return undefined;
  const foreign = value as MSTensor;
  return new Tensor(checkedMetadata(foreign), {
    offset: 0,
    memory: () => new Uint8Array(foreign.getData()),
    flush(bytes) {
      foreign.setData(bytes);
    },
  });
}
