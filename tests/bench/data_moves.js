// Each row times ours and its peer in turns, and reports the median microseconds of a call.
import { load } from "/dist/index.js";
import { spawn } from "/dist/worker.js";

const SIZES = { "64 B": 16, "602 KB": 150528, "16 MB": 4 * 2 ** 20 };
const ADD_ONE = "def add_one(a):\n    return a + 1";
const RAW_ADD_ONE = `import numpy as np
def raw_add_one(view):
    return np.asarray(view.to_py()) + 1
raw_add_one`;
const TURNS = 31;
const TURN_MS = 25;

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

// Each side gets a loop of its own, so that the engine optimises neither for the other.
function looped(body) {
  const wait = body.constructor.name === "AsyncFunction" ? "await" : "";
  return new Function(
    "body",
    `return async (count) => {
      const start = performance.now();
      for (let i = 0; i < count; i++) ${wait} body(i);
      return performance.now() - start;
    } // ${Math.random()}`,
  )(body);
}

async function inTurns(...bodies) {
  const sides = bodies.map((body) => ({ run: looped(body), count: 1, times: [] }));
  for (const side of sides) while ((await side.run(side.count)) < TURN_MS) side.count *= 2;
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { run, count, times } of sides) times.push((1000 * (await run(count))) / count);
    sides.push(sides.shift());
    await new Promise((resolve) => setTimeout(resolve));
  }
  for (let turn = 0; turn < TURNS; turn++) sides.unshift(sides.pop());
  return sides.map((side) => median(side.times));
}

function check(actual, expected) {
  if (actual !== expected) throw new Error(`expected ${expected}, got ${actual}`);
}

async function* getters(rt) {
  using tensor = rt.tensor({ name: "x", shape: [1, 3, 224, 224] });
  const proxy = rt.pyodide.runPython("import numpy as np; np.zeros((1, 3, 224, 224), 'float32')");
  const sink = new Float64Array(1);
  yield [
    "metadata getter (`dataSize`)",
    "a PyProxy attribute",
    ...(await inTurns(
      () => (sink[0] += tensor.dataSize),
      () => (sink[0] += proxy.nbytes),
    )),
    "us",
    0.1,
  ];
  yield [
    "metadata getter (`shape`, the dearest)",
    "the same PyProxy attribute",
    ...(await inTurns(
      () => (sink[0] += tensor.shape.length),
      () => (sink[0] += proxy.nbytes),
    )),
    "us",
    0.1,
  ];
  proxy.destroy();
}

async function* copies(rt, size) {
  const source = new Float32Array(SIZES[size]).fill(2);
  const target = new Float32Array(source.length).fill(1);
  const other = new Float32Array(source.length).fill(3);
  using tensor = rt.tensor({ shape: [source.length], data: source });
  const kept = [];
  for (const [measure, peer, ours, theirs, limit] of [
    ["setData", "TypedArray.set", () => tensor.setData(source), () => other.set(source), 1.25],
    ["copyTo", "TypedArray.set", () => tensor.copyTo(target), () => target.set(other), 1.25],
    [
      "getData",
      "ArrayBuffer.slice",
      () => (kept[0] = tensor.getData()),
      () => (kept[0] = source.buffer.slice(0)),
      1.15,
    ],
  ]) {
    yield [`\`${measure}\`, ${size}`, `\`${peer}\``, ...(await inTurns(ours, theirs)), "us", limit];
  }
}

async function* roundTrip(rt, size) {
  const source = new Float32Array(SIZES[size]).fill(2);
  const target = new Float32Array(source.length);
  using tensor = rt.tensor({ shape: [source.length] });
  using py = await rt.module(ADD_ONE);
  const raw = rt.pyodide.runPython(RAW_ADD_ONE);
  let rawResult;
  const times = await inTurns(
    () => {
      tensor.setData(source);
      const result = py.add_one(tensor);
      result.copyTo(target);
      result.dispose();
    },
    () => {
      const result = raw(source);
      rawResult = result.toJs();
      result.destroy();
    },
  );
  raw.destroy();
  check(target.at(-1), 3);
  check(rawResult.at(-1), 3);
  yield [
    `\`setData\`, \`a + 1\`, \`copyTo\`, \`dispose\`, ${size}`,
    "`to_py`, `a + 1`, `toJs`, `destroy`",
    ...times,
    "us",
    size === "64 B" ? 1 : 0.6,
  ];
}

async function* workerCall(wheel) {
  const source = new Float32Array(SIZES["602 KB"]).fill(2);
  using worker = await spawn({ cache: false });
  const py = await worker.module(ADD_ONE);
  const tensor = worker.tensor({ shape: [source.length], data: source });
  const raw = new Worker("/tests/bench/raw_worker.js", { type: "module" });
  const ask = (message) =>
    new Promise((resolve) => {
      raw.onmessage = ({ data }) => resolve(data);
      raw.postMessage(message);
    });
  await ask({ wheel, source: RAW_ADD_ONE });
  const results = [];
  const times = await inTurns(
    async () => (results[0] = await py.add_one(tensor)),
    async () => (results[1] = await ask(source)),
  );
  raw.terminate();
  check(new Float32Array(results[0].getData()).at(-1), 3);
  check(results[1].at(-1), 3);
  yield ["a worker call with a 602 KB tensor", "a raw Pyodide worker", ...times, "us", 1];
}

function* heap(rt) {
  const source = new Uint8Array(256 * 2 ** 20).fill(7);
  const before = rt.stats().heapBytes;
  using tensor = rt.tensor({ shape: [source.length], data: source });
  check(new Uint8Array(tensor.getData()).at(-1), 7);
  const growth = (rt.stats().heapBytes - before) / 2 ** 20;
  yield ["heap growth for a 256 MB tensor, set and read", "its size", growth, 256, "MB", 1.05];
}

async function* context(rt) {
  const ort = await import("/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
  const source = new Float32Array(SIZES["602 KB"]).fill(2);
  const shape = [1, 3, 224, 224];
  const kept = [];
  const ours = () => {
    using tensor = rt.tensor({ shape, data: source });
    kept[0] = tensor.getData();
  };
  const peers = {
    "onnxruntime-web's `Tensor`, which copies nothing": () => {
      const tensor = new ort.Tensor("float32", source, shape);
      kept[0] = tensor.data;
      tensor.dispose();
    },
    "TF.js on its CPU backend, which copies nothing": () => {
      const tensor = tf.tensor(source, shape);
      kept[0] = tensor.dataSync();
      tensor.dispose();
    },
  };
  for (const [peer, theirs] of Object.entries(peers)) {
    const times = await inTurns(ours, theirs);
    yield ["make, read and free a 602 KB tensor, for context", peer, ...times, "us", null];
  }
}

export async function rows(wheel) {
  const all = [];
  {
    // In a runtime of its own, whose heap no other row has grown.
    using rt = await load({ cache: false });
    all.push(...heap(rt));
  }
  using rt = await load({ cache: false });
  for (const group of [
    getters(rt),
    ...["602 KB", "16 MB"].map((size) => copies(rt, size)),
    ...Object.keys(SIZES).map((size) => roundTrip(rt, size)),
    workerCall(wheel),
    context(rt),
  ]) {
    all.push(...(await Array.fromAsync(group)));
  }
  return all;
}
