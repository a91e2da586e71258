// Stock Pyodide, our runtime and onnxruntime-web in one page, for beside_stock.py.
import { load } from "/dist/index.js";
import * as ort from "/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs";
import { loadPyodide } from "/node_modules/pyodide/pyodide.mjs";

const sides = {};

export async function start(files, wheel) {
  const pyodide = await loadPyodide();
  await pyodide.loadPackage(wheel);
  for (const [name, text] of Object.entries(files)) pyodide.FS.writeFile(name, text);
  sides.stock = pyodide.pyimport("numpy_calls");
  sides.ours = await (await load({ files, cache: false })).import("numpy_calls");
}

export async function startOnnxruntime(model) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(Uint8Array.from(model));
  const square = () => new ort.Tensor(new Float32Array(500 * 500).map(Math.random), [500, 500]);
  const feeds = { a: square(), b: square() };
  sides.onnxruntime = {
    async milliseconds() {
      const begun = performance.now();
      for (let run = 0; run < 4; run++) await session.run(feeds);
      return (performance.now() - begun) / 4;
    },
  };
}

export const milliseconds = (side, call) => sides[side].milliseconds(call);
