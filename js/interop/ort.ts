import { describe } from "../describe.js";
import { createTensor } from "../tensor/create.js";
import { elementType } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import { typeOfTensor } from "./elements.js";

/** As much of ONNX Runtime as is used here, so that its package need not be installed. */
interface Ort<OrtTensor> {
  readonly Tensor: new (...args: never[]) => OrtTensor;
}

interface OrtTensorLike {
  readonly type: string;
  readonly dims: readonly number[];
  readonly data: unknown;
}

/** A copy as a tensor of `ort`, which is the onnxruntime-web module. */
export function toOrt<OrtTensor>(tensor: MSTensor, ort: Ort<OrtTensor>): OrtTensor {
  const type = typeOfTensor(tensor, "toOrt");
  if (typeof ort?.Tensor !== "function") {
    throw new TypeError(`toOrt: expected the onnxruntime-web module second, got ${describe(ort)}`);
  }
  // It takes float16's bits as a Uint16Array, whether or not the engine has Float16Array.
  const args = [type.name, new type.array(tensor.getData()), tensor.shape];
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
  const data = new DataView(buffer, byteOffset, byteLength);
  return createTensor({ shape: source.dims, dtype, data });
}
