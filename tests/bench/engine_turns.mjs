// Prints each ONNX file's best time on onnxruntime-web, in ms. They take turns, on one thread.
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";

const TURNS = 25;
ort.env.wasm.numThreads = 1;

async function prepare(path) {
  const session = await ort.InferenceSession.create(readFileSync(path));
  const [{ name, shape }] = session.inputMetadata;
  const length = shape.reduce((total, axis) => total * axis);
  const values = Float32Array.from({ length }, (_, index) => Math.sin(index * index));
  return { session, feeds: { [name]: new ort.Tensor(values, shape) }, best: Infinity };
}

const models = [];
for (const path of process.argv.slice(2)) models.push(await prepare(path));
for (let turn = 0; turn < TURNS; turn++) {
  for (const model of models) {
    const start = performance.now();
    await model.session.run(model.feeds);
    model.best = Math.min(model.best, performance.now() - start);
  }
}
console.log(JSON.stringify(models.map((model) => model.best)));
