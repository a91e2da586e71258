// The adapters give each library's own types, though the package knows neither.
import * as tf from "@tensorflow/tfjs-core";
import type { MSTensor } from "mstensor";
import { fromOrt, fromTfjs, toOrt, toTfjs } from "mstensor/interop";
import * as ort from "onnxruntime-web";

export async function neverRun(x: MSTensor, session: ort.InferenceSession): Promise<MSTensor[]> {
  const { y } = await session.run({ x: toOrt(x, ort) });
  // @ts-expect-error the result is typed, and has no such member
  toOrt(x, ort).shape;
  // @ts-expect-error the result is typed, and has no such member
  toTfjs(x, tf).dims;
  return [fromOrt(y), await fromTfjs(tf.abs(toTfjs(x, tf)))];
}
