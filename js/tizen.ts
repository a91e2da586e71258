export { createML } from "./tizen/ml.js";
export type { ML, TensorRawData, TensorsData, TensorsInfo, TensorType } from "./tizen/types.js";
