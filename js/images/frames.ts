// A VideoFrame's own bytes. They need no canvas, which is slower and multiplies colour by alpha.
import { draw, isOpaque } from "./canvas.js";

/** A frame's bytes are shown after turning them clockwise, and then mirroring them. */
type Frame = VideoFrame & { readonly rotation?: number; readonly flip?: boolean };

/** The caller may close `frame` as soon as this returns. */
export function framePixels(frame: Frame): ImageData | Promise<ImageData> {
  const { format, visibleRect, displayWidth, displayHeight, rotation = 0 } = frame;
  const [width, height] =
    rotation % 180 ? [displayHeight, displayWidth] : [displayWidth, displayHeight];
  const isStretched = width !== visibleRect?.width || height !== visibleRect.height;
  if (isStretched || !/^(RGB|BGR)[AX]$/.test(format ?? "")) return draw(frame);
  return rgbPixels(frame.clone());
}

async function rgbPixels(frame: VideoFrame): Promise<ImageData> {
  try {
    return await storedPixels(frame);
  } catch (cause) {
    // WebKit cannot copy RGBX or BGRX, and draws their fourth byte as alpha.
    const drawn = draw(frame);
    if (isOpaque(drawn)) return drawn;
    throw new Error(
      `fromImage: this browser cannot read a ${frame.format} frame exactly unless each pixel's ` +
        "fourth byte is 255; make the frame as RGBA or BGRA",
      { cause },
    );
  } finally {
    frame.close();
  }
}

/** For a source of four bytes a pixel. */
export async function storedPixels(source: ImageBitmap | VideoFrame): Promise<ImageData> {
  const frame: Frame = new VideoFrame(source, { timestamp: 0 });
  try {
    const image = new ImageData(frame.displayWidth, frame.displayHeight);
    const words = new Int32Array(image.data.buffer);
    // Not with the `format` option, whose conversion multiplies by alpha.
    await frame.copyTo(words);
    if (frame.format !== "RGBA") reorder(words, frame.format ?? "");
    if (frame.rotation || frame.flip) turnUpright(words, frame);
    return image;
  } finally {
    frame.close();
  }
}

function reorder(words: Int32Array, format: string): void {
  const alpha = format.endsWith("X") ? 0xff << 24 : 0;
  const isBgr = format.startsWith("BGR");
  for (let at = 0; at < words.length; at++) {
    const pixel = (words[at] as number) | alpha;
    words[at] = isBgr
      ? (pixel & 0xff00ff00) | ((pixel >> 16) & 0xff) | ((pixel & 0xff) << 16)
      : pixel;
  }
}

function turnUpright(words: Int32Array, frame: Frame): void {
  const { displayWidth: width, displayHeight: height } = frame;
  const stored = words.slice();
  const last = words.length - 1;
  // Where in `stored` the top left pixel is, and the steps to the right and down from there.
  let [corner, right, down] = [
    [0, 1, width],
    [last - height + 1, -height, 1],
    [last, -1, -width],
    [height - 1, height, -1],
  ][(frame.rotation ?? 0) / 90] as [number, number, number];
  if (frame.flip) [corner, right] = [corner + (width - 1) * right, -right];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      words[y * width + x] = stored[corner + y * down + x * right] as number;
    }
  }
}
