// A VideoFrame's own bytes. They need no canvas, which is slower and multiplies colour by alpha.
import { spareBytes } from "../tensor/spares.js";
import { draw, isOpaque } from "./canvas.js";

/** A frame's bytes are shown after turning them clockwise, and then mirroring them. */
type Frame = VideoFrame & { readonly rotation?: number; readonly flip?: boolean };

const OPAQUE_YUV = /^(I420|I422|I444|NV12)$/;

export const isRgb = ({ format }: VideoFrame) => /^(RGB|BGR)[AX]$/.test(format ?? "");

/** The caller may close `frame` as soon as this returns. */
export function framePixels(frame: Frame): ImageData | Promise<ImageData> {
  const { format, visibleRect, displayWidth, displayHeight, rotation = 0, flip } = frame;
  const [width, height] =
    rotation % 180 ? [displayHeight, displayWidth] : [displayWidth, displayHeight];
  if (width !== visibleRect?.width || height !== visibleRect.height) return draw(frame);
  if (isRgb(frame)) return rgbPixels(frame.clone());
  // Chromium converts to the canvas's bytes in a fraction of the time. Firefox gives other bytes.
  const converts =
    /Chrom(e|ium)\//.test(navigator.userAgent) &&
    OPAQUE_YUV.test(format ?? "") &&
    frame.allocationSize({ format: "RGBA" }) === width * height * 4;
  return converts && !rotation && !flip ? convertedPixels(frame.clone()) : draw(frame);
}

function imageFor({ displayWidth: width, displayHeight: height }: VideoFrame): ImageData {
  const memory = spareBytes(width * height * 4).buffer as ArrayBuffer;
  return new ImageData(new Uint8ClampedArray(memory), width, height);
}

async function convertedPixels(frame: VideoFrame): Promise<ImageData> {
  try {
    const image = imageFor(frame);
    await frame.copyTo(image.data, { format: "RGBA" });
    return image;
  } catch {
    return draw(frame);
  } finally {
    frame.close();
  }
}

async function rgbPixels(frame: VideoFrame): Promise<ImageData> {
  try {
    const stored = await storedPixels(frame);
    return isOpaque(stored) ? stored : await withoutPremultiplying(frame, stored);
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

/** A frame made from a canvas holds colour multiplied by alpha, and only its drawing tells. */
async function withoutPremultiplying(frame: VideoFrame, stored: ImageData): Promise<ImageData> {
  // No colour that was multiplied by alpha is above it.
  if (stored.data.some((value, at, data) => value > (data[at | 3] as number))) return stored;
  // Firefox draws every frame as if it were multiplied, but makes only BGRA ones of a canvas.
  if (frame.format === "RGBA" && !(await drawsStraightAlpha())) return stored;
  const drawn = await drawnAsBitmap(frame);
  return isPremultiplied(stored.data, drawn.data) ? drawn : stored;
}

async function drawsStraightAlpha(): Promise<boolean> {
  const init = { format: "RGBA", codedWidth: 1, codedHeight: 1, timestamp: 0 } as const;
  const frame = new VideoFrame(Uint8Array.of(100, 100, 100, 128), init);
  const { data } = await drawnAsBitmap(frame).finally(() => frame.close());
  return (data[0] as number) < 150;
}

/** Drawn directly, Chromium multiplies such a frame a second time. */
async function drawnAsBitmap(frame: VideoFrame): Promise<ImageData> {
  const bitmap = await createImageBitmap(frame);
  try {
    return draw(bitmap);
  } finally {
    bitmap.close();
  }
}

function isPremultiplied(stored: Uint8ClampedArray, drawn: Uint8ClampedArray): boolean {
  let [ifStraight, ifPremultiplied] = [0, 0];
  for (let at = 0; at < stored.length; at++) {
    if (at % 4 === 3) continue;
    const [value, alpha] = [stored[at] as number, (drawn[at | 3] as number) / 255];
    const shown = (drawn[at] as number) * alpha;
    ifStraight += Math.abs(value * alpha - shown);
    ifPremultiplied += Math.abs(value - shown);
  }
  return ifPremultiplied < ifStraight;
}

/** For a source of four bytes a pixel. */
export async function storedPixels(source: ImageBitmap | VideoFrame): Promise<ImageData> {
  const frame: Frame = new VideoFrame(source, { timestamp: 0 });
  try {
    const image = imageFor(frame);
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
