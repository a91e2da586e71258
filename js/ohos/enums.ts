// Plain objects with no reverse mapping, as on a device.

export const ThreadAffinityMode = Object.freeze({
  NO_AFFINITIES: 0,
  BIG_CORES_FIRST: 1,
  LITTLE_CORES_FIRST: 2,
});
export type ThreadAffinityMode = (typeof ThreadAffinityMode)[keyof typeof ThreadAffinityMode];

export const QuantizationType = Object.freeze({ NO_QUANT: 0, WEIGHT_QUANT: 1, FULL_QUANT: 2 });
export type QuantizationType = (typeof QuantizationType)[keyof typeof QuantizationType];

export const OptimizationLevel = Object.freeze({ O0: 0, O2: 2, O3: 3, AUTO: 4 });
export type OptimizationLevel = (typeof OptimizationLevel)[keyof typeof OptimizationLevel];

export const PerformanceMode = Object.freeze({
  PERFORMANCE_NONE: 0,
  PERFORMANCE_LOW: 1,
  PERFORMANCE_MEDIUM: 2,
  PERFORMANCE_HIGH: 3,
  PERFORMANCE_EXTREME: 4,
});
export type PerformanceMode = (typeof PerformanceMode)[keyof typeof PerformanceMode];

export const Priority = Object.freeze({
  PRIORITY_NONE: 0,
  PRIORITY_LOW: 1,
  PRIORITY_MEDIUM: 2,
  PRIORITY_HIGH: 3,
});
export type Priority = (typeof Priority)[keyof typeof Priority];

export const NNRTDeviceType = Object.freeze({
  NNRTDEVICE_OTHERS: 0,
  NNRTDEVICE_CPU: 1,
  NNRTDEVICE_GPU: 2,
  NNRTDEVICE_ACCELERATOR: 3,
});
export type NNRTDeviceType = (typeof NNRTDeviceType)[keyof typeof NNRTDeviceType];
