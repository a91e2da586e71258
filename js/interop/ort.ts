import { describe } from "../describe.js";
import { checkAttached } from "../tensor/bytes.js";
import { createTensor } from "../tensor/create.js";
import { elementType } from "../tensor/dtypes.js";
import { elementsOf } from "../tensor/elements.js";
import type { MSTensor } from "../tensor/tensor.js";
import { typeOfTensor } from "./elements.js";

/** As much of ONNX Runtime as is used here, so that its package need not be installed. */
export interface OrtModule<OrtTensor> {
  /** Its tensor class. */
  readonly Tensor: new (
    ...args: never[]
  ) => OrtTensor;
}

/** As much of ONNX Runtime's tensor as is used here. */
export interface OrtTensorLike {
  /** The name of the element type. */
  readonly type: string;
  /** The length of each axis. */
  readonly dims: readonly number[];
  /** A typed array. */
  readonly data: unknown;
}

/** A copy as a tensor of `ort`, which is the onnxruntime-web module. */
export function toOrt<OrtTensor>(tensor: MSTensor, ort: OrtModule<OrtTensor>): OrtTensor {
  const type = typeOfTensor(tensor, "toOrt");
  if (typeof ort?.Tensor !== "function") {
    throw new TypeError(`toOrt: expected the onnxruntime-web module second, got ${describe(ort)}`);
  }
  // It takes float16's bits as a Uint16Array, whether or not the engine has Float16Array.
  const args = [type.name, elementsOf(type, tensor.getData()), tensor.shape];
  return new ort.Tensor(...(args as never[]));
}

/** A copy of an ONNX Runtime tensor whose data is on the CPU. It need not be disposed of. */
export function fromOrt(source: OrtTensorLike): MSTensor {
  if (typeof source?.type !== "string" || !Array.isArray(source.dims)) {
    throw new TypeError(`fromOrt: expected an ONNX Runtime tensor, got ${describe(source)}`);
  }
  const { dtype } = elementType(source.type, "fromOrt");
  // As bytes, because a polyfill's Float16Array is no real typed array.
  const { buffer, byteOffset, byteLength } = source.data as ArrayBufferView;
  checkAttached(buffer, "fromOrt");
  const data = new DataView(buffer, byteOffset, byteLength);
  return createTensor({ shape: source.dims, dtype, data });
}
