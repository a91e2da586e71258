import type { Metadata } from "../tensor/metadata.js";
import { type MSTensor, Tensor } from "../tensor/tensor.js";
import type { Engine } from "./engine.js";
import { answer, BusinessError, Code, coded } from "./faults.js";
import { areShapesFor, copyInput, listProblem, metadataOf, takes } from "./ports.js";
import { Untrainable } from "./training.js";
import type { Plan, Shapes, Translator } from "./translator.js";
import type { Callback, DataSource, Model } from "./types.js";

// Enough for a program that goes back and forth between a few sizes.
const RESIZED_PLANS_KEPT = 4;

export class LoadedModel extends Untrainable implements Model {
  readonly #engine: Engine;
  readonly #translator: Translator;
  /** For the file's own shapes. */
  readonly #original: Plan;
  /** From the most recently used. */
  #resized: Plan[] = [];
  #plan: Plan | Promise<Plan | null>;
  #inputs: readonly Metadata[];

  constructor(engine: Engine, translator: Translator, plan: Plan) {
    super();
    this.#engine = engine;
    this.#translator = translator;
    this.#original = this.#plan = plan;
    this.#inputs = plan.inputs.map((port) => metadataOf(port, port.shape));
  }

  getInputs(): MSTensor[] {
    return this.#inputs.map((metadata) => new Tensor(metadata));
  }

  predict(inputs: readonly DataSource[]): Promise<MSTensor[]>;
  predict(inputs: readonly DataSource[], callback: Callback<MSTensor[]>): void;
  predict(inputs: readonly DataSource[], callback?: Callback<MSTensor[]>): unknown {
    return answer(callback, () => {
      const [plan, expected] = [this.#plan, this.#inputs];
      const problem = listProblem(inputs, expected.length);
      if (problem) throw new BusinessError(Code.BAD_ARGUMENT, `predict: ${problem}`);
      const data = expected.map((each, index) => copyInput(inputs[index] as DataSource, each));
      return this.#run(
        plan,
        expected.map(({ shape }) => shape),
        data,
      );
    });
  }

  resize(inputs: readonly DataSource[], dims: Shapes): boolean {
    const original = this.#original;
    if (listProblem(inputs, original.inputs.length) || !areShapesFor(original, dims)) return false;
    const shapes = dims.map((shape) => [...shape]);
    const plan = takes(original, shapes) ? original : this.#resizedPlan(shapes);
    if (!plan) return false;
    this.#plan = plan;
    this.#inputs = original.inputs.map((port, index) => metadataOf(port, shapes[index] ?? []));
    return true;
  }

  #resizedPlan(shapes: Shapes): Plan | null | Promise<Plan | null> {
    const plan =
      this.#resized.find((each) => takes(each, shapes)) ??
      this.#translator.translate(this.#original.file, shapes);
    // Its fault is for `predict` to report.
    if (plan instanceof Promise) plan.catch(() => {});
    else if (plan)
      this.#resized = [...new Set([plan, ...this.#resized])].slice(0, RESIZED_PLANS_KEPT);
    return plan;
  }

  async #run(pending: Plan | Promise<Plan | null>, shapes: Shapes, data: ArrayBuffer[]) {
    try {
      const plan = await pending;
      if (!plan) throw new Error("the model cannot take these shapes");
      return await this.#engine.run(plan, shapes, data);
    } catch (cause) {
      const subject = `predict failed on inputs of shapes ${JSON.stringify(shapes)}`;
      throw coded(Code.INFERENCE_FAILED, subject, cause);
    }
  }
}
