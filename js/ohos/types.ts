// Apart from the classes, whose declarations would need the engine's types.
import type { MSTensor } from "../tensor/tensor.js";
import type { OptimizationLevel, QuantizationType } from "./enums.js";

export type Callback<Result> = (result: Result) => void;

/** All that `predict` reads of an input. */
export type DataSource = Pick<MSTensor, "getData">;

/** A loaded model. The garbage collector frees it. */
export interface Model extends Training {
  /** New, zeroed tensors of the current shapes. They share nothing with the model. */
  getInputs(): MSTensor[];
  /** Takes the inputs by position, and copies them before it returns. */
  predict(inputs: readonly DataSource[]): Promise<MSTensor[]>;
  predict(inputs: readonly DataSource[], callback: Callback<MSTensor[]>): void;
  /** Sets the shapes for later `getInputs` and `predict` calls. With false, nothing changed. */
  resize(inputs: readonly DataSource[], dims: readonly (readonly number[])[]): boolean;
}

/** Not supported: each method throws, and so does turning training on. */
export interface Training {
  learningRate?: number;
  trainMode?: boolean;
  runStep(inputs: MSTensor[]): boolean;
  getWeights(): MSTensor[];
  updateWeights(weights: MSTensor[]): boolean;
  setupVirtualBatch(virtualBatchMultiplier: number, lr: number, momentum: number): boolean;
  exportModel(
    modelFile: string,
    quantizationType?: QuantizationType,
    exportInferenceOnly?: boolean,
    outputTensorName?: string[],
  ): boolean;
  exportWeightsCollaborateWithMicro(
    weightFile: string,
    isInference?: boolean,
    enableFp16?: boolean,
    changeableWeightsName?: string[],
  ): boolean;
}

export interface TrainCfg {
  lossName?: string[];
  optimizationLevel?: OptimizationLevel;
}
