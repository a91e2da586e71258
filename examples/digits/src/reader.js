import { fromOrt, toOrt } from "mstensor/interop";
import { spawn } from "mstensor/worker";
import * as ort from "onnxruntime-web/wasm";

// The Python package's files, as text by relative path.
const files = import.meta.glob("./digit_reader/*.py", {
  base: "../",
  query: "?raw",
  import: "default",
  eager: true,
});

/** Starts Python and the model, and gives a function from a photo to the digits in it. */
export async function createReader() {
  const [worker, session] = await Promise.all([
    spawn({ files }),
    ort.InferenceSession.create("digits.onnx"),
  ]);
  const py = await worker.import("digit_reader");

  async function runModel(image) {
    const { probabilities } = await session.run({ image: toOrt(image, ort) });
    return fromOrt(probabilities);
  }

  return async (photo) => {
    const grey = await worker.fromImage(photo, { channels: "GRAY", dtype: "uint8" });
    return py.read_digits(grey, runModel);
  };
}
