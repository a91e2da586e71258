import type { Value } from "../engine/types.js";
import type { ModelHost, Sized } from "../models/host.js";
import type { Plan, Port, Shapes } from "../models/types.js";
import { elementType } from "../tensor/dtypes.js";
import { BufferStorage } from "../tensor/storage.js";
import { Tensor } from "../tensor/tensor.js";
import { answer, BusinessError, Code, coded } from "./faults.js";
import { areShapesFor, copyInput, listProblem, type PortMetadata } from "./inputs.js";
import { Untrainable } from "./training.js";
import type { Callback, DataSource, Model } from "./types.js";

export class LoadedModel extends Untrainable implements Model {
  readonly #host: ModelHost;
  readonly #signal: AbortSignal | undefined;
  #sized: Sized;

  constructor(host: ModelHost, original: Plan, signal: AbortSignal | undefined) {
    super();
    this.#host = host;
    this.#signal = signal;
    this.#sized = { original, shapes: original.inputs.map(({ shape }) => shape) };
  }

  getInputs(): Tensor[] {
    return this.#inputs().map((metadata) => new Tensor(metadata));
  }

  predict(inputs: readonly DataSource[]): Promise<Tensor[]>;
  predict(inputs: readonly DataSource[], callback: Callback<Tensor[]>): void;
  predict(inputs: readonly DataSource[], callback?: Callback<Tensor[]>): unknown {
    return answer(callback, () => this.#run(this.#sized, this.#copy(inputs)));
  }

  resize(inputs: readonly DataSource[], dims: Shapes): boolean {
    const { original, shapes: before } = this.#sized;
    if (listProblem(inputs, before.length) || !areShapesFor(original, dims)) return false;
    this.#sized = { original, shapes: dims.map((shape) => [...shape]) };
    return true;
  }

  async #run(sized: Sized, inputs: Value[]): Promise<Tensor[]> {
    const outputs = await this.#host.run(sized, inputs, this.#signal).catch((cause) => {
      const subject = `predict failed on inputs of shapes ${JSON.stringify(sized.shapes)}`;
      throw coded(Code.INFERENCE_FAILED, subject, cause, this.#signal);
    });
    return outputs.map(({ shape, bytes }, index) => {
      const metadata = metadataOf(sized.plan?.outputs[index] as Port, shape);
      return new Tensor(metadata, new BufferStorage(bytes));
    });
  }

  #inputs(): PortMetadata[] {
    const { original, shapes } = this.#sized;
    return original.inputs.map((port, index) => metadataOf(port, shapes[index] ?? []));
  }

  #copy(inputs: readonly DataSource[]): Value[] {
    const problem = listProblem(inputs, this.#sized.shapes.length);
    if (problem) throw new BusinessError(Code.BAD_ARGUMENT, `predict: ${problem}`);
    try {
      return this.#inputs().map((each, at) => copyInput(inputs[at] as DataSource, each));
    } catch (cause) {
      const isWrongSize = cause instanceof RangeError && "code" in cause;
      throw coded(isWrongSize ? Code.WRONG_SIZE : Code.BAD_ARGUMENT, "predict", cause);
    }
  }
}

function metadataOf(port: Port, shape: readonly number[]): PortMetadata {
  const { name, dtype, format, layout, quant_params: quantParams, quant_axis: quantAxis } = port;
  return { name, shape, type: elementType(dtype), format, layout, quantParams, quantAxis };
}
