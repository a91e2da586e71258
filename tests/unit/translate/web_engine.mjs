// Runs ONNX models on onnxruntime-web: a JSON line in, a JSON line out, bytes as base64.
import { createInterface } from "node:readline";
import * as ort from "onnxruntime-web";

ort.env.wasm.numThreads = 1;
const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  float16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

function toTensor({ type, dims, data }) {
  const bytes = new Uint8Array(Buffer.from(data, "base64"));
  return new ort.Tensor(type, new ARRAYS[type](bytes.buffer), dims);
}

function fromTensor({ type, dims, data }) {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return { type, dims, data: bytes.toString("base64") };
}

async function run({ model, inputs }) {
  const session = await ort.InferenceSession.create(Buffer.from(model, "base64"));
  const feeds = inputs.map((input, index) => [session.inputNames[index], toTensor(input)]);
  const results = await session.run(Object.fromEntries(feeds));
  const outputs = session.outputNames.map((name) => fromTensor(results[name]));
  await session.release();
  return outputs;
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await run(JSON.parse(line)).catch(String)));
}
