import type { Value } from "../engine/types.js";
import type { ModelHost, Sized } from "../models/host.js";
import type { ModelFile, Port, Shapes } from "../models/types.js";
import { elementType } from "../tensor/dtypes.js";
import type { Metadata } from "../tensor/metadata.js";
import { BufferStorage } from "../tensor/storage.js";
import { Tensor } from "../tensor/tensor.js";
import { answer, BusinessError, Code, coded } from "./faults.js";
import { areShapesFor, copyInput, type InputMetadata, listProblem } from "./inputs.js";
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
    return this.#inputs().map(({ layout: _, ...metadata }) => new Tensor(metadata));
  }

  predict(inputs: readonly DataSource[]): Promise<Tensor[]>;
  predict(inputs: readonly DataSource[], callback: Callback<Tensor[]>): void;
  predict(inputs: readonly DataSource[], callback?: Callback<Tensor[]>): unknown {
    return answer(callback, () => {
      const [sized, signal] = [this.#sized, this.#signal];
      const asTensor = ({ shape, bytes }: Value, index: number) =>
        new Tensor(metadataOf(sized.plan?.outputs[index] as Port, shape), new BufferStorage(bytes));
      const running = this.#host.run(sized, this.#copy(inputs), signal);
      return running
        .then((outputs) => outputs.map(asTensor))
        .catch((cause) => {
          const subject = `predict failed on inputs of shapes ${JSON.stringify(sized.shapes)}`;
          throw coded(Code.INFERENCE_FAILED, subject, cause, signal);
        });
    });
  }

  resize(inputs: readonly DataSource[], dims: Shapes): boolean {
    const { file, shapes: before } = this.#sized;
    if (listProblem(inputs, before.length) || !areShapesFor(file.original, dims)) return false;
    this.#sized = { file, shapes: dims.map((shape) => [...shape]) };
    return true;
  }

  #inputs(): InputMetadata[] {
    const { file, shapes } = this.#sized;
    return file.original.inputs.map((port, index) => ({
      ...metadataOf(port, shapes[index] ?? []),
      layout: port.layout,
    }));
  }

  #copy(inputs: readonly DataSource[]): Value[] {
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

function metadataOf(port: Port, shape: readonly number[]): Metadata {
  const { name, dtype, format, quant_params: quantParams, quant_axis: quantAxis } = port;
  return { name, shape, type: elementType(dtype), format, quantParams, quantAxis };
}
