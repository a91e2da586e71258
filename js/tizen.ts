export type { HWType, NNFWType } from "./tizen/frameworks.js";
export { createML } from "./tizen/ml.js";
export type {
  Axes,
  ML,
  TensorRawData,
  TensorsData,
  TensorsInfo,
  TensorType,
  TypedArray,
  Values,
} from "./tizen/types.js";
