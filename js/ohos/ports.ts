// A model's inputs and outputs, and the arguments that must fit them.
import { describe, label } from "../describe.js";
import { checkedBytes } from "../tensor/bytes.js";
import { elementType } from "../tensor/dtypes.js";
import { checkedMetadata, countElements, type Metadata } from "../tensor/metadata.js";
import { Tensor } from "../tensor/tensor.js";
import { BusinessError, Code, coded } from "./faults.js";
import type { Plan, Port, Shapes } from "./translator.js";
import type { DataSource } from "./types.js";

export function metadataOf({ name, dtype, format }: Port, shape: readonly number[]): Metadata {
  return { name, shape, type: elementType(dtype), format, quantParams: [], quantAxis: null };
}

/** Whether there is one shape for each input, of its rank, and a tensor could have each. */
export function areShapesFor({ inputs }: Plan, shapes: unknown): shapes is Shapes {
  if (!Array.isArray(shapes) || shapes.length !== inputs.length) return false;
  return inputs.every((port, index) => {
    try {
      const { shape } = checkedMetadata({ shape: shapes[index], dtype: port.dtype });
      return shape.length === port.shape.length && !shape.includes(0);
    } catch {
      return false;
    }
  });
}

/** Whether the plan runs inputs of these shapes as it is. */
export function takes({ inputs, provisional }: Plan, shapes: Shapes): boolean {
  if (provisional) return false;
  return inputs.every(({ shape }, index) =>
    shape.every((length, axis) => length === -1 || length === shapes[index]?.[axis]),
  );
}

/** What is wrong with `inputs` as a list of `count` tensors, if anything is. */
export function listProblem(inputs: unknown, count: number): string | undefined {
  const expected = `expected an array of ${count} input tensor${count === 1 ? "" : "s"}`;
  if (!Array.isArray(inputs)) return `${expected}, got ${describe(inputs)}`;
  if (inputs.length !== count) return `${expected}, got ${inputs.length}`;
  const index = inputs.findIndex((input) => typeof input?.getData !== "function");
  return index < 0 ? undefined : `${expected}, got ${describe(inputs[index])} at index ${index}`;
}

/** A copy of the bytes of `source`, which must have the size that `metadata` asks for. */
export function copyInput(source: DataSource, metadata: Metadata): ArrayBuffer {
  const { name, shape, type } = metadata;
  if (shape.includes(-1)) {
    throw new BusinessError(
      Code.BAD_ARGUMENT,
      `predict: ${label(name)} has the dynamic shape [${shape.join(", ")}]; ` +
        "call resize, and then getInputs again",
    );
  }
  try {
    const data = source.getData();
    const bytes = checkedBytes(data, metadata, countElements(shape) * type.itemSize);
    // Ours has just made a copy; another's may hand out the memory that it keeps.
    return source.getData === Tensor.prototype.getData ? data : new Uint8Array(bytes).buffer;
  } catch (cause) {
    const isWrongSize = cause instanceof RangeError && "code" in cause;
    throw coded(isWrongSize ? (cause.code as number) : Code.BAD_ARGUMENT, "predict", cause);
  }
}
