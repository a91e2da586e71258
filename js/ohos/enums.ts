import { plainEnums } from "../tensor/dtypes.js";

/** Which cores a device prefers. It has no effect here. */
export enum ThreadAffinityMode {
  NO_AFFINITIES = 0,
  BIG_CORES_FIRST = 1,
  LITTLE_CORES_FIRST = 2,
}

/** For `exportModel`, which is not supported. */
export enum QuantizationType {
  NO_QUANT = 0,
  WEIGHT_QUANT = 1,
  FULL_QUANT = 2,
}

/** For training, which is not supported. */
export enum OptimizationLevel {
  O0 = 0,
  O2 = 2,
  O3 = 3,
  AUTO = 4,
}

/** An NNRT device's trade of power for speed. It has no effect here. */
export enum PerformanceMode {
  PERFORMANCE_NONE = 0,
  PERFORMANCE_LOW = 1,
  PERFORMANCE_MEDIUM = 2,
  PERFORMANCE_HIGH = 3,
  PERFORMANCE_EXTREME = 4,
}

/** An NNRT task's priority. It has no effect here. */
export enum Priority {
  PRIORITY_NONE = 0,
  PRIORITY_LOW = 1,
  PRIORITY_MEDIUM = 2,
  PRIORITY_HIGH = 3,
}

/** The kind of an NNRT device. */
export enum NNRTDeviceType {
  NNRTDEVICE_OTHERS = 0,
  NNRTDEVICE_CPU = 1,
  NNRTDEVICE_GPU = 2,
  NNRTDEVICE_ACCELERATOR = 3,
}

plainEnums(ThreadAffinityMode, QuantizationType, OptimizationLevel);
plainEnums(PerformanceMode, Priority, NNRTDeviceType);
