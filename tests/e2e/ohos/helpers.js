// In scope for the scripts of these tests, beside those of ../helpers.js.
import mindSporeLite from "/dist/ohos.js";

export { configure } from "/dist/ohos.js";
export const ms = mindSporeLite;

export const open = (name) => ms.loadModelFromFile(`/data/${name}.ms`);

export const describeTensor = ({ name, shape, dtype, format, elementNum, dataSize }) => ({
  name,
  shape,
  dtype_value: dtype,
  format_value: format,
  element_num: elementNum,
  data_size: dataSize,
});

/** The model's inputs, holding these bytes. */
export function fed(model, hexes) {
  const inputs = model.getInputs();
  for (const [index, input] of inputs.entries()) {
    input.setData(Uint8Array.fromHex(hexes[index]).buffer);
  }
  return inputs;
}

/** Outputs, as `arrays` in cases.py reads them. */
export const packed = (tensors) =>
  tensors.map((each) => [each.shape, each.dtype, new Uint8Array(each.getData()).toHex()]);

/** Runs a model on what `feeds` in cases.py gives, after a resize if that needs one. */
export async function run(model, { shapes, hexes }) {
  const current = model.getInputs().map((input) => input.shape);
  if (JSON.stringify(current) !== JSON.stringify(shapes)) {
    if (!model.resize(model.getInputs(), shapes)) throw new Error("resize was refused");
  }
  return packed(await model.predict(fed(model, hexes)));
}

/** The same model in other bytes, which no earlier load can stand in for. */
export function variant(buffer, number) {
  const bytes = new Uint8Array(buffer.byteLength + 4);
  bytes.set(new Uint8Array(buffer));
  new DataView(bytes.buffer).setUint32(buffer.byteLength, number);
  return bytes.buffer;
}

/** The real engine as a page's own, with its sessions counted. */
export async function countingEngine() {
  const real = await import("/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
  const counts = { created: 0, live: 0, mostLive: 0 };
  async function create(...args) {
    const session = await real.InferenceSession.create(...args);
    const release = session.release.bind(session);
    counts.created++;
    counts.mostLive = Math.max(counts.mostLive, ++counts.live);
    session.release = () => {
      counts.live--;
      return release();
    };
    return session;
  }
  return { ort: { ...real, InferenceSession: { create } }, counts };
}

/** From now on, gives the total size of the WebAssembly memories that the page makes. */
export function watchWasmMemory() {
  const memories = new Set();
  const { get } = Object.getOwnPropertyDescriptor(WebAssembly.Memory.prototype, "buffer");
  Object.defineProperty(WebAssembly.Memory.prototype, "buffer", {
    get() {
      memories.add(this);
      return get.call(this);
    },
  });
  return () => [...memories].reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
}

/** Waits until this many translations are stored, each under the key that its seal names. */
export async function translationsStored(count) {
  for (let round = 0; round < 300; round++) {
    let sealed = 0;
    const cache = await caches.open("mstensor-models");
    for (const key of await cache.keys()) {
      sealed += !!(await cache.match(key))?.headers.get("x-checksum")?.endsWith(key.url);
    }
    if (sealed === count) return;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`expected ${count} stored translations`);
}
