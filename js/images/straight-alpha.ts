// A 2D canvas stores colour multiplied by alpha, which rounds it, and at alpha 0 loses it.
// A VideoFrame hands out a bitmap's bytes as they were decoded, which serves where there is no
// PNG file to read: for an ImageBitmap, a lossless WebP or an AVIF.
import { isBlank, UNALTERED } from "./canvas.js";
import { storedPixels } from "./frames.js";

/** The bitmap's exact pixels. `drawn`, the same through a canvas, checks the browser's work. */
export async function withStraightAlpha(
  bitmap: ImageBitmap,
  drawn: ImageData,
  remedy: string,
): Promise<ImageData> {
  try {
    const exact = await storedPixels(bitmap);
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
    return !isBlank(await storedPixels(bitmap));
  } finally {
    bitmap.close();
  }
}

/** Whether alphas are equal, and colours within what multiplying by alpha can round away. */
function looksAlike(exact: Uint8ClampedArray, drawn: Uint8ClampedArray): boolean {
  if (exact.length !== drawn.length) return false;
  for (let index = 0; index < exact.length; index++) {
    const difference = Math.abs((exact[index] as number) - (drawn[index] as number));
    const alpha = drawn[index | 3] as number;
    if (index % 4 === 3 ? difference > 0 : difference * alpha > 2 * 255) return false;
  }
  return true;
}
