// Runs models, off the page's thread.
import { expose, transfer } from "comlink";
import type { MSTensor } from "mstensor";
import mindSporeLite from "mstensor/ohos";

export type Plain = Pick<MSTensor, "shape" | "dtype" | "format"> & { data: ArrayBuffer };

type Model = Awaited<ReturnType<typeof mindSporeLite.loadModelFromFile>>;

// A few, so that going between a float model and its quantised twin loads neither again.
const MODELS_KEPT = 3;
const models = new Map<number, Model>();

const api = {
  async load(id: number, file: Blob): Promise<void> {
    const model =
      models.get(id) ?? (await mindSporeLite.loadModelFromBuffer(await file.arrayBuffer()));
    models.delete(id);
    models.set(id, model);
    for (const old of [...models.keys()].slice(0, -MODELS_KEPT)) models.delete(old);
  },

  async predict(id: number, given: Plain[]) {
    const model = models.get(id) as Model;
    const shapes = given.map(({ shape }) => shape);
    const current = model.getInputs();
    const fits = current.every(({ shape }, index) => `${shape}` === `${shapes[index]}`);
    if (!fits && !model.resize(current, shapes)) {
      throw new Error(`the model cannot take inputs of shapes ${JSON.stringify(shapes)}`);
    }
    const inputs = model.getInputs();
    for (const [index, { data }] of given.entries()) inputs[index]?.setData(data);
    const started = performance.now();
    const results = await model.predict(inputs);
    const milliseconds = performance.now() - started;
    const outputs = results.map((tensor): Plain => {
      const { shape, dtype, format } = tensor;
      return { shape, dtype, format, data: tensor.getData() };
    });
    return transfer(
      { outputs, milliseconds },
      outputs.map(({ data }) => data),
    );
  },
};

export type ModelWorkerApi = typeof api;
expose(api);
