// A program as it is written for a device. Only the bundler knows of mstensor.
import { mindSporeLite as kit } from "@kit.MindSporeLiteKit";
import mindSporeLite from "@ohos.ai.mindSporeLite";

export async function classify(file: ArrayBuffer, image: ArrayBuffer): Promise<number[]> {
  const context: mindSporeLite.Context = {};
  context.target = ["cpu"];
  context.cpu = {};
  context.cpu.threadNum = 2;
  context.cpu.threadAffinityMode = mindSporeLite.ThreadAffinityMode.BIG_CORES_FIRST;
  context.cpu.precisionMode = "enforce_fp32";
  const model: mindSporeLite.Model = await mindSporeLite.loadModelFromBuffer(file, context);
  const inputs: mindSporeLite.MSTensor[] = model.getInputs();
  const dtype: mindSporeLite.DataType = inputs[0].dtype;
  const format: mindSporeLite.Format = inputs[0].format;
  if (dtype !== mindSporeLite.DataType.NUMBER_TYPE_FLOAT32 || format !== kit.Format.NHWC) return [];
  inputs[0].setData(image);
  const outputs: mindSporeLite.MSTensor[] = await model.predict(inputs);
  return Array.from(new Float32Array(outputs[0].getData()));
}

export function classifyThen(path: string, image: ArrayBuffer, done: (scores: number[]) => void) {
  const nnrt: kit.NNRTDevice = { performanceMode: kit.PerformanceMode.PERFORMANCE_HIGH };
  const devices: kit.NNRTDeviceDescription[] = kit.getAllNNRTDeviceDescriptions();
  if (devices.length > 0) nnrt.deviceID = devices[0].deviceID();
  kit.loadModelFromFile(path, { target: ["nnrt", "cpu"], nnrt }, (model: kit.Model) => {
    const inputs = model.getInputs();
    if (!model.resize(inputs, [inputs[0].shape])) return done([]);
    inputs[0].setData(image);
    model.predict(inputs, (outputs: kit.MSTensor[]) => {
      done(Array.from(new Float32Array(outputs[0].getData())));
    });
  });
}

export function mistakes(model: kit.Model) {
  // @ts-expect-error A path is no buffer.
  kit.loadModelFromBuffer("model.ms");
  // @ts-expect-error One shape for each input.
  model.resize(model.getInputs(), [1, 32]);
}

// What else OpenHarmony's declarations allow.
export function tensorOf(data: ArrayBuffer, dtype: number): kit.MSTensor {
  const format: kit.Format.NHWC = kit.Format.NHWC;
  const tensor: kit.MSTensor = {
    name: "x",
    shape: [1],
    elementNum: 1,
    dataSize: data.byteLength,
    dtype,
    format,
    getData: () => data,
    setData(inputArray: ArrayBuffer) {
      data = inputArray;
    },
  };
  tensor.name = "y";
  return tensor;
}

export type Mode = kit.ThreadAffinityMode.NO_AFFINITIES | kit.PerformanceMode.PERFORMANCE_LOW;

export async function withLiteral(model: kit.Model, type: kit.DataType.NUMBER_TYPE_FLOAT32) {
  const outputs: kit.MSTensor[] = await model.predict([tensorOf(new ArrayBuffer(4), type)]);
  // And what ours always have.
  outputs[0].setData(new Float32Array(1));
  outputs[0].dispose();
  return model.getInputs()[0].clone();
}
