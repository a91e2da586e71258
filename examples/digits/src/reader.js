import { spawn } from "mstensor/worker";

// The Python package's files, as text by relative path.
const files = import.meta.glob("./digit_reader/*.py", {
  base: "../",
  query: "?raw",
  import: "default",
  eager: true,
});

/** Starts Python and the model, and gives a function from a photo to the digits in it. */
export async function createReader() {
  const model = await (await fetch("digits.onnx")).arrayBuffer();
  const worker = await spawn({ files: { ...files, "public/digits.onnx": model } });
  const py = await worker.import("digit_reader");

  return async (photo) => {
    const pixels = await worker.fromImage(photo, { format: "NHWC", dtype: "uint8" });
    return py.read_digits(pixels);
  };
}
