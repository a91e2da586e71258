// A worker's result becomes pixels on the page, which saves a second trip. This is `to_rgba` of
// py_src/mstensor/ops/rgba.py, and one test feeds both. What it declines, Python takes or refuses.
import { Format, type FormatLike } from "../tensor/dtypes.js";
import { bytesOf, type MSTensor, stateOf, Tensor } from "../tensor/tensor.js";

const isChannelCount = (length: number | undefined) => length === 1 || length === 3 || length === 4;

export function asImageData(tensor: MSTensor, format?: FormatLike): ImageData | undefined {
  if (!(tensor instanceof Tensor)) return undefined;
  const state = stateOf(tensor);
  const layout = layoutOf(tensor, format);
  const { name } = state.metadata.type;
  if (!layout || !(name === "uint8" || name.startsWith("float"))) return undefined;
  const values = name === "uint8" ? bytesOf(state) : asBytes(tensor.toTypedArray() as Float32Array);
  if (!values) return undefined;
  const { width, height, channels, isPlanar } = layout;
  const image = new ImageData(width, height);
  if (channels === 4 && !isPlanar) image.data.set(values);
  else interleave(values, new Int32Array(image.data.buffer), channels, isPlanar);
  return image;
}

function layoutOf({ shape, format: label }: Tensor, stated: FormatLike | undefined) {
  if (shape.length === 4 && shape[0] === 1) shape.shift();
  const isGrey = shape.length === 2;
  if (!isGrey && shape.length !== 3) return undefined;
  let format = typeof stated === "string" ? Format[stated] : stated;
  if (stated === undefined && isGrey) format = Format.NHWC;
  else if (stated === undefined && label !== Format.DEFAULT_FORMAT) format = label;
  else if (stated === undefined && isChannelCount(shape[0]) !== isChannelCount(shape[2])) {
    format = isChannelCount(shape[0]) ? Format.NCHW : Format.NHWC;
  }
  if (format !== Format.NCHW && format !== Format.NHWC) return undefined;
  const isPlanar = format === Format.NCHW && !isGrey;
  const [height = 0, width = 0, channels = 1] = isPlanar ? [shape[1], shape[2], shape[0]] : shape;
  return height && width && isChannelCount(channels)
    ? { height, width, channels, isPlanar }
    : undefined;
}

/** In float32, as Python does it. The array clamps, and rounds halves to even. */
function asBytes(values: Float32Array): Uint8ClampedArray | undefined {
  const bytes = new Uint8ClampedArray(values.length);
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as number;
    if (Number.isNaN(value)) return undefined;
    bytes[at] = Math.fround(Math.fround(value) * 255);
  }
  return bytes;
}

function interleave(
  values: ArrayLike<number>,
  pixels: Int32Array,
  channels: number,
  isPlanar: boolean,
) {
  const step = isPlanar ? 1 : channels;
  // From a pixel's red to its green, which for grey is the same value.
  const next = channels === 1 ? 0 : isPlanar ? pixels.length : 1;
  for (let pixel = 0, at = 0; pixel < pixels.length; pixel++, at += step) {
    const alpha = channels === 4 ? (values[at + 3 * next] as number) : 255;
    pixels[pixel] =
      (values[at] as number) |
      ((values[at + next] as number) << 8) |
      ((values[at + 2 * next] as number) << 16) |
      (alpha << 24);
  }
}
