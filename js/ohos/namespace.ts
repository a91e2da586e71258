// The members of @ohos.ai.mindSporeLite.
export { DataType, Format } from "../tensor/dtypes.js";
export type {
  Context,
  CpuDevice,
  Extension,
  NNRTDevice,
  NNRTDeviceDescription,
} from "./context.js";
export { getAllNNRTDeviceDescriptions } from "./context.js";
export * from "./enums.js";
export { loadModelFromBuffer, loadModelFromFd, loadModelFromFile } from "./loaders.js";
export {
  loadTrainModelFromBuffer,
  loadTrainModelFromFd,
  loadTrainModelFromFile,
} from "./training.js";
export type { Model, MSTensor, TrainCfg } from "./types.js";
