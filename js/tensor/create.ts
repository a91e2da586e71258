import { checkKeys } from "../describe.js";
import { type Bytes, checkedBytes } from "./bytes.js";
import { impliedType } from "./dtypes.js";
import { checkedMetadata, countElements, type Metadata, type MetadataSpec } from "./metadata.js";
import { Tensor } from "./tensor.js";
import { packValues, type Values } from "./values.js";

/** What `tensor` makes a tensor from. */
export interface TensorSpec extends MetadataSpec {
  /** What `setData` takes, or a flat array of values. A typed array implies the dtype. */
  data?: Bytes | Values;
}

const KEYS = ["name", "shape", "dtype", "format", "data", "quantParams", "quantAxis"];

/** Checks all of `spec` before `allocate` runs. By default the bytes go in an ArrayBuffer. */
export function createTensor(
  spec: TensorSpec,
  allocate = (metadata: Metadata) => new Tensor(metadata),
): Tensor {
  checkKeys(spec, KEYS, "tensor");
  const { data } = spec;
  const metadata = checkedMetadata({ ...spec, dtype: spec.dtype ?? impliedType(data)?.dtype });
  if (data === undefined) return allocate(metadata);
  const source = Array.isArray(data) ? packValues(data, metadata) : (data as Bytes);
  checkedBytes(source, metadata, countElements(metadata.shape) * metadata.type.itemSize);
  const tensor = allocate(metadata);
  tensor.setData(source);
  return tensor;
}
