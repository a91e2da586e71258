import { describe, label } from "../describe.js";
import { elementType } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";

/** The element type of what must be an MSTensor with data. */
export function typeOfTensor(tensor: MSTensor, subject: string) {
  if (typeof tensor?.getData !== "function" || !Array.isArray(tensor.shape)) {
    throw new TypeError(`${subject}: expected an MSTensor, got ${describe(tensor)}`);
  }
  if (tensor.shape.some((axis) => axis < 0)) {
    throw new RangeError(
      `${label(tensor.name)}: expected a shape without a dynamic axis, got [${tensor.shape.join(", ")}]`,
    );
  }
  return elementType(tensor.dtype, label(tensor.name));
}
