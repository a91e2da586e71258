// Upstream's training calls. They exist so that each can say that it is not supported.
import type { Context } from "./context.js";
import { BusinessError, Code } from "./faults.js";
import type { Model, TrainCfg, Training } from "./types.js";

/** Loads a model for training, which is not supported. */
export type TrainLoader<Source> = (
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

export class Untrainable implements Training {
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

  runStep(): never {
    return refuse("runStep");
  }

  getWeights(): never {
    return refuse("getWeights");
  }

  updateWeights(): never {
    return refuse("updateWeights");
  }

  setupVirtualBatch(): never {
    return refuse("setupVirtualBatch");
  }

  exportModel(): never {
    return refuse("exportModel");
  }

  exportWeightsCollaborateWithMicro(): never {
    return refuse("exportWeightsCollaborateWithMicro");
  }
}

function refuse(member: string, code: number = Code.NOT_SUPPORTED): never {
  throw new BusinessError(code, `${member}: training is not supported, only inference`);
}
