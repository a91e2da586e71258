// The timed steps of bench_models.py and bench_model_host.py. A side is "ours" or "theirs", and
// times are milliseconds.
const ours = async () => (await import("/dist/ohos.js")).default;
const theirs = () => import("/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
const fetchBytes = async (url) => (await fetch(url)).arrayBuffer();

const files = {};
const predictions = {};
let newModels = 0;

async function timed(work) {
  const start = performance.now();
  const result = await work();
  const milliseconds = performance.now() - start;
  await result.release?.();
  return milliseconds;
}

async function load(side, source) {
  if (side === "theirs") return (await theirs()).InferenceSession.create(source);
  const ms = await ours();
  return typeof source === "string" ? ms.loadModelFromFile(source) : ms.loadModelFromBuffer(source);
}

export async function startPython() {
  await (await import("/dist/index.js")).load({ cache: false });
}

async function loadBoth(name) {
  files.ours = await fetchBytes(`/build/bench-models/${name}.ms`);
  files.theirs = await fetchBytes(`/build/bench-models/${name}.onnx`);
  return [await load("ours", files.ours), await load("theirs", files.theirs)];
}

export const loadOnBothSides = async (name) => void (await loadBoth(name));

/** Loads the model on both sides, and gives each side's scores. */
export async function prepare(name, nhwc, nchw) {
  const [model, session] = await loadBoth(name);
  const [image, planes] = [nhwc, nchw].map(
    (hex) => new Float32Array(Uint8Array.fromHex(hex).buffer),
  );
  const { Tensor } = await theirs();
  predictions.ours = async () => {
    const inputs = model.getInputs();
    inputs[0].setData(image.buffer);
    return new Float32Array((await model.predict(inputs))[0].getData());
  };
  predictions.theirs = async () =>
    Object.values(await session.run({ x: new Tensor(planes, [1, 3, 224, 224]) }))[0].data;
  // Until both engines' hot code is optimised.
  for (let round = 0; round < 5; round++) {
    await predictions.ours();
    await predictions.theirs();
  }
  return [[...(await predictions.ours())], [...(await predictions.theirs())]];
}

export const predict = (side) => timed(predictions[side]);
export const loadUrl = (side, url) => timed(() => load(side, url));
export const loadAgain = (side) => timed(() => load(side, files[side]));

export function loadNew(side) {
  // A longer file is a new model, which no earlier load can stand in for.
  const padding = side === "ours" ? 1000 + ++newModels : 0;
  const bytes = new Uint8Array(files[side].byteLength + padding);
  bytes.set(new Uint8Array(files[side]));
  return timed(() => load(side, bytes.buffer));
}

export const copyFile = () => timed(() => new Uint8Array(new Uint8Array(files.ours)));

const zeros = async (shape) =>
  new (await theirs()).Tensor(new Float32Array(shape.reduce((a, b) => a * b)), shape);

/** From nothing to the first prediction. */
export function firstPrediction(side, name) {
  return timed(async () => {
    const extension = side === "ours" ? "ms" : "onnx";
    const model = await load(side, `/build/bench-models/${name}.${extension}`);
    // Its translation is stored only while it lives.
    files.model = model;
    if (side === "ours") return model.predict(model.getInputs());
    return model.run({ x: await zeros([1, 3, 224, 224]) });
  });
}

export async function waitUntilStored() {
  const cache = await caches.open("mstensor-models");
  while (!(await cache.keys()).length) await new Promise((resolve) => setTimeout(resolve, 100));
}

/** The longest time for which the page's thread was busy during a first load and prediction. */
export async function longestStall(worker, name) {
  (await import("/dist/ohos.js")).configure({ worker, cache: false });
  let [last, longest] = [performance.now(), 0];
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick);
  await firstPrediction("ours", name);
  clearInterval(timer);
  tick();
  return longest;
}

/** Makes `predict` take two threads for our side, and one for the other. */
export async function prepareThreads(name) {
  for (const [side, threadNum] of Object.entries({ ours: 2, theirs: 1 })) {
    const url = `/build/bench-models/${name}.ms`;
    const model = await (await ours()).loadModelFromFile(url, { cpu: { threadNum } });
    predictions[side] = () => model.predict(model.getInputs());
  }
}

/** A first prediction at a new shape, or for the other side on a new copy of the model. */
export async function newShape(side, url) {
  files.narrow ??= await fetchBytes(url);
  files.resized ??= await load("ours", files.narrow);
  const bytes = new Uint8Array(files.narrow.byteLength + ++newModels);
  bytes.set(new Uint8Array(files.narrow));
  return timed(async () => {
    const model = side === "ours" ? files.resized : await load("ours", bytes);
    model.resize(model.getInputs(), [[1 + newModels, model.getInputs()[0].shape[1]]]);
    return model.predict(model.getInputs());
  });
}

const RUNNER = `
import numpy as np, onnxruntime
def prepare(model, shape):
    global session, feed
    session = onnxruntime.InferenceSession(model)
    feed = {session.get_inputs()[0].name: np.zeros(shape, np.float32)}
def run(count):
    for _ in range(count): session.run(None, feed)
    return count`;

/** Makes `predict` take `count` runs: from Python for our side, from JavaScript for the other. */
export async function preparePython(url, shape, count) {
  const py = await (await (await import("/dist/index.js")).load()).module(RUNNER);
  const session = await load("theirs", url);
  const feed = { [session.inputNames[0]]: await zeros(shape) };
  py.prepare(await fetchBytes(url), shape);
  predictions.ours = () => py.run(count);
  predictions.theirs = async () => {
    for (let round = 0; round < count; round++) await session.run(feed);
    return count;
  };
}
