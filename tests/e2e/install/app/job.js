import { load } from "mstensor";
import mindSporeLite from "mstensor/ohos";
import { createML } from "mstensor/tizen";

const floats = (tensor) => [...new Float32Array(tensor.getData())];

export async function edges(rt, { source, shape, pixels }) {
  const photo = rt.tensor({ shape, dtype: "uint8" });
  photo.setData(Uint8Array.from(pixels).buffer);
  const py = await rt.module(`${source}\nasync def later(work): return await work()`);
  return floats(await py.later(async () => py.edges(photo)));
}

async function predict({ model, input }) {
  const loaded = await mindSporeLite.loadModelFromBuffer(Uint8Array.from(model).buffer);
  const inputs = loaded.getInputs();
  inputs[0].setData(Float32Array.from(input).buffer);
  const [output] = await loaded.predict(inputs);
  return floats(output);
}

/** All that runs in Node as well as in a page. */
export async function run(task) {
  const rt = await load();
  const info = new (createML(rt).TensorsInfo)();
  info.addTensorInfo("t", "UINT8", [3, 2]);
  return { load: await edges(rt, task), tizen: info.getDimensions(0), ohos: await predict(task) };
}
