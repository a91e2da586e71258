// Checked against the package's types alone: no other package is installed beside it.
import { DataType, Format, load, type MSTensor, PythonError } from "mstensor";
import { fromOrt } from "mstensor/interop";
import mindSporeLite from "mstensor/ohos";
import { createML, type TensorRawData } from "mstensor/tizen";
import { spawn } from "mstensor/worker";

using rt = await load();
{
  using x = rt.tensor({ shape: [2], dtype: DataType.NUMBER_TYPE_FLOAT32, data: [1, 3] });
  using py = await rt.module("def centre(a): return a - a.mean()");
  using y: MSTensor = py.centre(x);
  using info = new (createML(rt).TensorsInfo)();
  info.addTensorInfoLike(y);
  using data = info.getTensorsData();
  data.setTensor(0, y);
  const raw: TensorRawData = data.getTensorRawData(0);
  console.log(`${raw.data}; ${rt.stats().tensors} tensors`);
}
console.log(`${rt.stats().tensors} tensors`);

export async function neverRun(photo: Blob, error: unknown) {
  using worker = await spawn({ onProgress: ({ loaded, total }) => console.log(loaded / total) });
  const image = await worker.fromImage(photo, { format: Format.NHWC });
  const late: Promise<MSTensor> = worker.ops.astype(image, "float16");
  const model = await mindSporeLite.loadModelFromFile("model.ms");
  const bytes: ArrayBuffer | undefined = model.getInputs()[0]?.getData();
  // @ts-expect-error metadata is read-only
  image.name = "other";
  // @ts-expect-error there is no such dtype
  rt.tensor({ shape: [1], dtype: "float" });
  // @ts-expect-error Tizen's calls cannot wait for a worker
  createML(worker);
  // @ts-expect-error this is not ONNX Runtime's tensor
  fromOrt(image);
  return [late, bytes, error instanceof PythonError && error.traceback];
}
