// A 2D canvas stores colour multiplied by alpha, which rounds it, and at alpha 0 loses it.
// A VideoFrame hands out a bitmap's bytes as they were decoded, which serves where there is no
// PNG file to read: for an ImageBitmap, a lossless WebP or an AVIF.
import { isBlank, UNALTERED } from "./canvas.js";

/** A frame's bytes are shown after turning them clockwise, and then mirroring them. */
type Frame = VideoFrame & { readonly rotation?: number; readonly flip?: boolean };

/** The source's exact pixels. `drawn`, the same through a canvas, checks the browser's work. */
export async function withStraightAlpha(
  source: ImageBitmap | VideoFrame,
  drawn: ImageData,
  remedy: string,
): Promise<ImageData> {
  try {
    const exact = await stored(source, drawn);
    if (!looksAlike(exact.data, drawn.data)) throw new Error("its bytes and its drawing differ");
    if (!(await keepsHiddenColours())) throw new Error("this browser rounds a bitmap's colours");
    return exact;
  } catch (cause) {
    const fault = isBlank(drawn) ? "is too large, is damaged, or has" : "has";
    throw new Error(
      `fromImage: cannot read the ${drawn.width} x ${drawn.height} image exactly: it ${fault} ` +
        "transparency and its colours come only multiplied by alpha; " +
        `${remedy}draw it on a canvas and pass that to accept rounded colours`,
      { cause },
    );
  }
}

/** WebKit's frames hold what a canvas would, and look no different from exact ones. */
async function keepsHiddenColours(): Promise<boolean> {
  const hidden = new ImageData(Uint8ClampedArray.of(255, 255, 255, 0), 1);
  const bitmap = await createImageBitmap(hidden, UNALTERED);
  try {
    return !isBlank(await stored(bitmap, hidden));
  } finally {
    bitmap.close();
  }
}

async function stored(source: ImageBitmap | VideoFrame, { width, height }: ImageData) {
  const frame: Frame = new VideoFrame(source, { timestamp: 0 });
  try {
    const words = new Uint32Array(width * height);
    // Not with the `format` option, whose conversion multiplies by alpha.
    await frame.copyTo(words);
    return upright(words, frame, new ImageData(width, height));
  } finally {
    frame.close();
  }
}

function upright(words: Uint32Array, frame: Frame, image: ImageData): ImageData {
  const { width, height } = image;
  const target = new Uint32Array(image.data.buffer);
  const last = words.length - 1;
  // Where in `words` the top left pixel is, and the steps to the right and down from there.
  let [corner, right, down] = [
    [0, 1, width],
    [last - height + 1, -height, 1],
    [last, -1, -width],
    [height - 1, height, -1],
  ][(frame.rotation ?? 0) / 90] as [number, number, number];
  if (frame.flip) [corner, right] = [corner + (width - 1) * right, -right];
  const isBgra = frame.format === "BGRA";
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const pixel = words[corner + y * down + x * right] as number;
      target[y * width + x] = isBgra
        ? (pixel & 0xff00ff00) | ((pixel >> 16) & 0xff) | ((pixel & 0xff) << 16)
        : pixel;
    }
  }
  return image;
}

/** Whether alphas are equal, and colours within what multiplying by alpha can round away. */
function looksAlike(exact: Uint8ClampedArray, drawn: Uint8ClampedArray): boolean {
  for (let index = 0; index < exact.length; index++) {
    const difference = Math.abs((exact[index] as number) - (drawn[index] as number));
    const alpha = drawn[index | 3] as number;
    if (index % 4 === 3 ? difference > 0 : difference * alpha > 2 * 255) return false;
  }
  return true;
}
