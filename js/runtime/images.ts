import { checkKeys } from "../describe.js";
import type { DataTypeLike, FormatLike } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import { andThen, type Session } from "../wire/session.js";
import { asKeywords } from "./ops.js";
import { readPixels } from "./pixels.js";

export type ImageSource =
  | ImageData
  | ImageBitmap
  | HTMLCanvasElement
  | OffscreenCanvas
  | HTMLImageElement
  | HTMLVideoElement
  | Blob;

export type Resample = "nearest" | "bilinear" | "bicubic";

export interface Size {
  width: number;
  height: number;
}

export interface ImageOptions {
  size?: Size;
  /** "bilinear" by default. Each equals Pillow's, byte for byte. */
  resample?: Resample;
  /** A window on the resized image; with no corner, the one in its centre. */
  crop?: Size & { left?: number; top?: number };
  channels?: "RGB" | "BGR" | "RGBA" | "GRAY";
  /** float32 by default. Floats are scaled to 0..1. */
  dtype?: DataTypeLike;
  /** On the scale of 0..1. */
  mean?: number | readonly number[];
  std?: number | readonly number[];
  /** NCHW by default. */
  format?: FormatLike;
  name?: string;
}

const OPTIONS = ["size", "resample", "crop", "channels", "dtype", "mean", "std", "format", "name"];

export async function fromImage(
  session: Session,
  source: ImageSource,
  options: ImageOptions = {},
): Promise<MSTensor> {
  checkKeys(options, OPTIONS, "fromImage");
  const keywords = asKeywords(options);
  // Pixels that are at hand are copied before this returns, as any argument is.
  return andThen(readPixels(source), (pixels: ImageData) =>
    session.call(null, "ops.rgba.from_rgba", [pixels], keywords),
  ) as Promise<MSTensor>;
}

export function toImageData(
  session: Session,
  tensor: MSTensor,
  options: { format?: FormatLike } = {},
) {
  checkKeys(options, ["format"], "toImageData");
  if (typeof ImageData === "undefined") throw new TypeError("toImageData needs a browser");
  return andThen(session.service("ops.rgba.to_rgba", tensor, options.format), (rgba: MSTensor) => {
    try {
      const [height, width] = rgba.shape as [number, number];
      return new ImageData(new Uint8ClampedArray(rgba.getData()), width, height);
    } finally {
      rgba.dispose();
    }
  });
}
