// Apart from the classes, whose declarations would need the engine's types.
import type { Bytes } from "../tensor/bytes.js";
import type { DataType, Format } from "../tensor/dtypes.js";
import type { MSTensor as FullTensor } from "../tensor/tensor.js";
import type { OptimizationLevel, QuantizationType } from "./enums.js";

/** Takes the result alone, and is not called on a fault. */
export type Callback<Result> = (result: Result) => void;

/** All that `predict` reads of an input that is not one of our tensors. */
export type DataSource = Pick<FullTensor, "getData">;

/** The eight members that OpenHarmony declares. It does not mark them read-only, though they are. */
export interface DeviceTensor {
  /** The name in the model's file. */
  name: string;
  /** A dynamic axis is -1. */
  shape: number[];
  /** The number of elements. */
  elementNum: number;
  /** In bytes. */
  dataSize: number;
  /** The elements' type. */
  dtype: DataType;
  /** The layout. */
  format: Format;
  /** A fresh copy of the bytes. */
  getData(): ArrayBuffer;
  /** Copies in exactly `dataSize` bytes. */
  setData(inputArray: Bytes): void;
}

/** OpenHarmony's MSTensor. The further members of ours are optional, and can be used unchecked. */
export interface MSTensor
  extends DeviceTensor,
    // biome-ignore lint/suspicious/noExplicitAny: only `any` may be both left out and called.
    Partial<Record<Exclude<keyof FullTensor, keyof DeviceTensor>, any>> {}

/** What a model gives: the `MSTensor` of `mstensor`, which is also OpenHarmony's. */
export type ModelTensor = FullTensor & Omit<DeviceTensor, "getData" | "setData">;

/** A loaded model. The garbage collector frees it. */
export interface Model extends Training {
  /** New, zeroed tensors of the current shapes. They share nothing with the model. */
  getInputs(): ModelTensor[];
  /** Takes the inputs by position, and copies them before it returns. */
  predict(inputs: readonly DataSource[]): Promise<ModelTensor[]>;
  /** The same with a callback. A bad argument throws at once. */
  predict(inputs: readonly DataSource[], callback: Callback<ModelTensor[]>): void;
  /** Sets the shapes for later `getInputs` and `predict` calls. With false, nothing changed. */
  resize(inputs: readonly DataSource[], dims: readonly (readonly number[])[]): boolean;
}

/** A model's training members. Training is not supported. */
export interface Training {
  /** Always 0. Setting it throws. */
  learningRate?: number;
  /** Always false. Setting it to true throws. */
  trainMode?: boolean;
  /** Always throws. */
  runStep(inputs: MSTensor[]): boolean;
  /** Always throws. `rt.read` gives a file's weights. */
  getWeights(): ModelTensor[];
  /** Always throws. */
  updateWeights(weights: MSTensor[]): boolean;
  /** Always throws. */
  setupVirtualBatch(virtualBatchMultiplier: number, lr: number, momentum: number): boolean;
  /** Always throws. */
  exportModel(
    modelFile: string,
    quantizationType?: QuantizationType,
    exportInferenceOnly?: boolean,
    outputTensorName?: string[],
  ): boolean;
  /** Always throws. */
  exportWeightsCollaborateWithMicro(
    weightFile: string,
    isInference?: boolean,
    enableFp16?: boolean,
    changeableWeightsName?: string[],
  ): boolean;
}

/** For training, which is not supported. */
export interface TrainCfg {
  /** The names of the loss functions. */
  lossName?: string[];
  /** Which parts train in float16. */
  optimizationLevel?: OptimizationLevel;
}
