// A 2D canvas stores colour multiplied by alpha, which rounds it, and at alpha 0 loses it.
// A VideoFrame hands out a bitmap's bytes as they were decoded.

/** A frame's bytes are shown after turning them clockwise, and then mirroring them. */
type Frame = VideoFrame & { readonly rotation?: number; readonly flip?: boolean };

export function isOpaque({ data }: ImageData): boolean {
  for (let index = 3; index < data.length; index += 4) {
    if (data[index] !== 255) return false;
  }
  return true;
}

/** The bitmap's exact pixels. `drawn`, the same through a canvas, checks the browser's work. */
export async function withStraightAlpha(bitmap: ImageBitmap, drawn: ImageData): Promise<ImageData> {
  const frame: Frame = new VideoFrame(bitmap, { timestamp: 0 });
  try {
    const stored = new Uint32Array(drawn.width * drawn.height);
    // Not with the `format` option, whose conversion multiplies by alpha.
    await frame.copyTo(stored);
    const exact = upright(stored, frame, new ImageData(drawn.width, drawn.height));
    if (!looksAlike(exact.data, drawn.data)) throw new Error("its bytes and its drawing differ");
    return exact;
  } finally {
    frame.close();
  }
}

function upright(stored: Uint32Array, frame: Frame, image: ImageData): ImageData {
  const { width, height } = image;
  const target = new Uint32Array(image.data.buffer);
  const last = stored.length - 1;
  // Where in `stored` the top left pixel is, and the steps to the right and down from there.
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
      const pixel = stored[corner + y * down + x * right] as number;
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
