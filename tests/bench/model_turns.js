// The timed steps of bench_models.py. Each takes a side, "ours" or "theirs", and gives milliseconds.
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

/** Loads the model on both sides, and gives each side's scores. */
export async function prepare(name, nhwc, nchw) {
  files.ours = await fetchBytes(`/build/bench-models/${name}.ms`);
  files.theirs = await fetchBytes(`/build/bench-models/${name}.onnx`);
  const [model, session] = [await load("ours", files.ours), await load("theirs", files.theirs)];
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
