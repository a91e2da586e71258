import { checkKeys } from "../describe.js";
import { asImageData } from "../images/image-data.js";
import type { Pixels } from "../images/image-file.js";
import { type ImageSource, readPixels } from "../images/pixels.js";
import type { DataTypeLike, FormatLike } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import { andThen, type Session } from "../wire/session.js";
import { asKeywords } from "./calls.js";

export type { ImageSource };

/** How new pixels are made from old ones. */
export type Resample = "nearest" | "bilinear" | "bicubic";

/** How an image meets a size of another shape: stretched, letterboxed, or cut to it. */
export type Fit = "fill" | "contain" | "cover";

/** A size in pixels. */
export interface Size {
  /** The number of columns. */
  width: number;
  /** The number of rows. */
  height: number;
}

/** The options that `ops.resize` and `fromImage` share. */
export interface ResizeOptions {
  /** True by default, which is Pillow's resize. False is OpenCV's. */
  antialias?: boolean;
  /** "fill" by default. The other two keep the image's shape, and centre it. */
  fit?: Fit;
  /** The margins of "contain", as pixel values such as 114: one, or one a channel. 0 by default. */
  pad?: number | readonly number[];
}

/** The steps by which `fromImage` makes a model's input. */
export interface ImageOptions extends ResizeOptions {
  /** The size to resize to; the source's by default. */
  size?: Size;
  /** "bilinear" by default. */
  resample?: Resample;
  /** A window on the resized image; with no corner, the one in its centre. */
  crop?: Size & {
    /** The window's first column. */
    left?: number;
    /** The window's first row. */
    top?: number;
  };
  /** "RGB" by default. Alpha is dropped, not blended. */
  channels?: "RGB" | "BGR" | "RGBA" | "GRAY";
  /** float32 by default. Floats are scaled to 0..1. */
  dtype?: DataTypeLike;
  /** Subtracted from floats, on the scale of 0..1: one number, or one a channel. */
  mean?: number | readonly number[];
  /** What floats are then divided by: one number, or one a channel. */
  std?: number | readonly number[];
  /** NCHW by default. */
  format?: FormatLike;
  /** The tensor's name. */
  name?: string;
}

/** Where a source lies in a result. A result's `x` is the source's `(x - left) / scaleX`. */
export interface Placement {
  /** The result's columns for each of the source's. */
  readonly scaleX: number;
  /** The result's rows for each of the source's. */
  readonly scaleY: number;
  /** Where the source's left edge is; negative if it is cut off. */
  readonly left: number;
  /** Where the source's top edge is; negative if it is cut off. */
  readonly top: number;
  /** The whole source's width after scaling. */
  readonly width: number;
  /** The whole source's height after scaling. */
  readonly height: number;
}

/** What `fromImage` gives. */
export interface ImageTensor extends MSTensor {
  /** Where the source lies in this tensor, after `fit` and `crop`, so that boxes map back. */
  readonly placement: Placement;
}

export const RESIZE_OPTIONS = ["antialias", "fit", "pad"];
const OPTIONS = [
  "size",
  "resample",
  ...RESIZE_OPTIONS,
  "crop",
  "channels",
  "dtype",
  "mean",
  "std",
  "format",
  "name",
];

export async function fromImage(
  session: Session,
  source: ImageSource,
  options: ImageOptions = {},
): Promise<ImageTensor> {
  checkKeys(options, OPTIONS, "fromImage");
  const keywords = asKeywords(options);
  // Pixels that are at hand are copied before this returns, as any argument is.
  const reply = andThen(readPixels(source, session.channel.files.png), (pixels: Pixels) => {
    const { data, height, width, orientation, transparent } = pixels;
    const args = [data, height, width, orientation, transparent];
    return session.call(null, "ops.rgba.from_image", args, keywords);
  });
  const [tensor, placement] = (await reply) as [ImageTensor, string];
  return Object.defineProperty(tensor, "placement", {
    value: Object.freeze(JSON.parse(placement)),
  });
}

export function toImageData(
  session: Session,
  tensor: MSTensor,
  options: { format?: FormatLike } = {},
) {
  checkKeys(options, ["format"], "toImageData");
  if (typeof ImageData === "undefined") throw new TypeError("toImageData needs a browser");
  const drawable = session.channel.remote && asImageData(tensor, options.format);
  if (drawable) return drawable;
  return andThen(session.service("ops.rgba.to_rgba", tensor, options.format), (rgba: MSTensor) => {
    try {
      const [height, width] = rgba.shape as [number, number];
      return new ImageData(new Uint8ClampedArray(rgba.getData()), width, height);
    } finally {
      rgba.dispose();
    }
  });
}
