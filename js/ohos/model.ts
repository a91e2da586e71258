import type { ModelHost, Sized } from "../engine/host.js";
import { areShapesFor, copyInput, listProblem } from "../engine/inputs.js";
import { metadataOf } from "../engine/plans.js";
import type { ModelFile, Shapes } from "../engine/types.js";
import type { Metadata } from "../tensor/metadata.js";
import { Tensor } from "../tensor/tensor.js";
import { answer, BusinessError, Code, coded } from "./faults.js";
import { Untrainable } from "./training.js";
import type { Callback, DataSource, Model } from "./types.js";

export class LoadedModel extends Untrainable implements Model {
  readonly #host: ModelHost;
  readonly #signal: AbortSignal | undefined;
  #sized: Sized;

  constructor(host: ModelHost, file: ModelFile, signal: AbortSignal | undefined) {
    super();
    this.#host = host;
    this.#signal = signal;
    this.#sized = { file, shapes: file.original.inputs.map(({ shape }) => shape) };
  }

  getInputs(): Tensor[] {
    return this.#inputs().map((metadata) => new Tensor(metadata));
  }

  predict(inputs: readonly DataSource[]): Promise<Tensor[]>;
  predict(inputs: readonly DataSource[], callback: Callback<Tensor[]>): void;
  predict(inputs: readonly DataSource[], callback?: Callback<Tensor[]>): unknown {
    return answer(callback, () => {
      const [sized, signal] = [this.#sized, this.#signal];
      return this.#host.run(sized, this.#copy(inputs), signal).catch((cause) => {
        const subject = `predict failed on inputs of shapes ${JSON.stringify(sized.shapes)}`;
        throw coded(Code.INFERENCE_FAILED, subject, cause, signal);
      });
    });
  }

  resize(inputs: readonly DataSource[], dims: Shapes): boolean {
    const { file, shapes: before } = this.#sized;
    if (listProblem(inputs, before.length) || !areShapesFor(file.original, dims)) return false;
    const shapes = dims.map((shape) => [...shape]);
    if (!this.#host.canResize(file, shapes)) return false;
    this.#sized = { file, shapes };
    return true;
  }

  #inputs(): Metadata[] {
    const { file, shapes } = this.#sized;
    return file.original.inputs.map((port, index) => metadataOf(port, shapes[index] ?? []));
  }

  #copy(inputs: readonly DataSource[]): Uint8Array[] {
    const problem = listProblem(inputs, this.#sized.shapes.length);
    if (problem) throw new BusinessError(Code.BAD_ARGUMENT, `predict: ${problem}`);
    try {
      return this.#inputs().map((each, index) => copyInput(inputs[index] as DataSource, each));
    } catch (cause) {
      const isWrongSize = cause instanceof RangeError && "code" in cause;
      throw coded(isWrongSize ? Code.WRONG_SIZE : Code.BAD_ARGUMENT, "predict", cause);
    }
  }
}
