import { classOf } from "../describe.js";
import { draw, isOpaque } from "./canvas.js";
import { framePixels, isRgb } from "./frames.js";
import { withStraightAlpha } from "./straight-alpha.js";

/** What a page has of a camera, a video or a decoded image. */
export type FrameSource = VideoFrame | ImageBitmap;

/**
 * A frame as a call's argument. The caller may close it as soon as this returns. With `atOnce`, its
 * pixels come late only if a canvas would round them.
 */
export function frameArgument(source: FrameSource, atOnce: boolean) {
  const [width, height] =
    "format" in source
      ? [source.codedWidth && source.displayWidth, source.displayHeight]
      : [source.width, source.height];
  if (!width) throw new TypeError(`cannot pass a closed ${classOf(source)}`);
  const pixels = "format" in source ? ofFrame(source, atOnce) : ofBitmap(source);
  return { width, height, pixels: atOnce ? pixels : Promise.resolve(pixels) };
}

function ofFrame(frame: VideoFrame, atOnce: boolean): ImageData | Promise<ImageData> {
  const drawn = atOnce && draw(frame);
  return drawn && (!isRgb(frame) || isOpaque(drawn)) ? drawn : framePixels(frame);
}

/** One that holds only colour multiplied by alpha gives what its ImageData would. */
function ofBitmap(bitmap: ImageBitmap): ImageData | Promise<ImageData> {
  const drawn = draw(bitmap);
  return isOpaque(drawn) ? drawn : withStraightAlpha(bitmap, drawn, "").catch(() => drawn);
}
