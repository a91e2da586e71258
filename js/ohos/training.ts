// Upstream's training calls. They exist so that each can say that it is not supported.
import type { MSTensor } from "../tensor/tensor.js";
import type { Context } from "./context.js";
import type { OptimizationLevel, QuantizationType } from "./enums.js";
import { BusinessError, Code } from "./faults.js";
import type { Model } from "./model.js";

export interface TrainCfg {
  lossName?: string[];
  optimizationLevel?: OptimizationLevel;
}

type TrainLoader<Source> = (
  model: Source,
  trainCfg?: TrainCfg,
  context?: Context,
) => Promise<Model>;

/** Always rejects. */
export const loadTrainModelFromFile: TrainLoader<string> = async () =>
  refuse("loadTrainModelFromFile", Code.TRAIN_FROM_PATH);
/** Always rejects. */
export const loadTrainModelFromBuffer: TrainLoader<ArrayBufferLike> = async () =>
  refuse("loadTrainModelFromBuffer", Code.TRAIN_FROM_BUFFER);
/** Always rejects. */
export const loadTrainModelFromFd: TrainLoader<number> = async () =>
  refuse("loadTrainModelFromFd", Code.TRAIN_FROM_FD);

/** A model's training members. Each method throws, and so does turning training on. */
export class Untrainable {
  get trainMode(): boolean {
    return false;
  }

  set trainMode(isTraining: boolean) {
    if (isTraining) refuse("trainMode");
  }

  get learningRate(): number {
    return 0;
  }

  set learningRate(_rate: number) {
    refuse("learningRate");
  }

  runStep(_inputs: MSTensor[]): boolean {
    return refuse("runStep");
  }

  getWeights(): MSTensor[] {
    return refuse("getWeights");
  }

  updateWeights(_weights: MSTensor[]): boolean {
    return refuse("updateWeights");
  }

  setupVirtualBatch(_multiplier: number, _learningRate: number, _momentum: number): boolean {
    return refuse("setupVirtualBatch");
  }

  exportModel(
    _modelFile: string,
    _quantizationType?: QuantizationType,
    _exportInferenceOnly?: boolean,
    _outputTensorName?: string[],
  ): boolean {
    return refuse("exportModel");
  }

  exportWeightsCollaborateWithMicro(
    _weightFile: string,
    _isInference?: boolean,
    _enableFp16?: boolean,
    _changeableWeightsName?: string[],
  ): boolean {
    return refuse("exportWeightsCollaborateWithMicro");
  }
}

function refuse(member: string, code: number = Code.NOT_SUPPORTED): never {
  throw new BusinessError(code, `${member}: training is not supported, only inference`);
}
