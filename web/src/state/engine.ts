// Models run on the package's own host, off the page's thread.
import type { MSTensor } from "mstensor";
import mindSporeLite, { configure } from "mstensor/ohos";

// The browser keeps no copy of a model that someone only came to look at.
configure({ worker: true, cache: false });

const loaded = new WeakMap<Blob, { model: Promise<mindSporeLite.Model>; life: AbortController }>();

/** A load that failed or was stopped is tried again by the next call. */
export function loadModel(file: Blob) {
  const known = loaded.get(file);
  if (known && !known.life.signal.aborted) return known;
  const life = new AbortController();
  const model = file
    .arrayBuffer()
    .then((bytes) => mindSporeLite.loadModelFromBuffer(bytes, { signal: life.signal }));
  model.catch(() => life.abort());
  loaded.set(file, { model, life });
  return { model, life };
}

export async function runModel(file: Blob, given: readonly MSTensor[], stop: AbortSignal) {
  stop.throwIfAborted();
  const { model: loading, life } = loadModel(file);
  const end = () => life.abort(stop.reason);
  stop.addEventListener("abort", end);
  try {
    const model = await loading;
    const shapes = given.map(({ shape }) => shape);
    const current = model.getInputs();
    const fits = current.every(({ shape }, index) => `${shape}` === `${shapes[index]}`);
    if (!fits && !model.resize(current, shapes)) {
      const listed = shapes.map((shape) => `[${shape.join(", ")}]`).join(" and ");
      throw new Error(
        `The model cannot run on ${listed}. Give it the shapes that it was made for.`,
      );
    }
    const inputs = model.getInputs();
    for (const [index, tensor] of given.entries()) inputs[index]?.setData(tensor.getData());
    const started = performance.now();
    const outputs = await model.predict(inputs);
    return { outputs, milliseconds: performance.now() - started };
  } finally {
    stop.removeEventListener("abort", end);
  }
}
