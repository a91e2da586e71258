import { plainEnums } from "../tensor/dtypes.js";

/** Which cores a device prefers. It has no effect here. */
export enum ThreadAffinityMode {
  /** Any core. */
  NO_AFFINITIES = 0,
  /** The fast cores first. */
  BIG_CORES_FIRST = 1,
  /** The frugal cores first. */
  LITTLE_CORES_FIRST = 2,
}

/** For `exportModel`, which is not supported. */
export enum QuantizationType {
  /** Nothing is quantised. */
  NO_QUANT = 0,
  /** Only the weights are. */
  WEIGHT_QUANT = 1,
  /** Weights and activations are. */
  FULL_QUANT = 2,
}

/** For training, which is not supported. */
export enum OptimizationLevel {
  /** Types stay as they are. */
  O0 = 0,
  /** float16, but for batch norms and the loss. */
  O2 = 2,
  /** float16, batch norms too. */
  O3 = 3,
  /** The device chooses. */
  AUTO = 4,
}

/** An NNRT device's trade of power for speed. It has no effect here. */
export enum PerformanceMode {
  /** No preference. */
  PERFORMANCE_NONE = 0,
  /** The least power. */
  PERFORMANCE_LOW = 1,
  /** A balance. */
  PERFORMANCE_MEDIUM = 2,
  /** Speed before power. */
  PERFORMANCE_HIGH = 3,
  /** The most speed. */
  PERFORMANCE_EXTREME = 4,
}

/** An NNRT task's priority. It has no effect here. */
export enum Priority {
  /** No preference. */
  PRIORITY_NONE = 0,
  /** After other tasks. */
  PRIORITY_LOW = 1,
  /** Between low and high. */
  PRIORITY_MEDIUM = 2,
  /** Before other tasks. */
  PRIORITY_HIGH = 3,
}

/** The kind of an NNRT device. */
export enum NNRTDeviceType {
  /** None of the other kinds. */
  NNRTDEVICE_OTHERS = 0,
  /** A CPU. */
  NNRTDEVICE_CPU = 1,
  /** A GPU. */
  NNRTDEVICE_GPU = 2,
  /** An accelerator, such as an NPU. */
  NNRTDEVICE_ACCELERATOR = 3,
}

plainEnums(ThreadAffinityMode, QuantizationType, OptimizationLevel);
plainEnums(PerformanceMode, Priority, NNRTDeviceType);
