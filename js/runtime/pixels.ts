import { classOf, describe } from "../describe.js";
import type { ImageSource } from "./images.js";
import { isOpaque, withStraightAlpha } from "./straight-alpha.js";

const CANVASES = ["HTMLCanvasElement", "OffscreenCanvas"];
// The file's own numbers, as Pillow gives them.
const UNALTERED = { colorSpaceConversion: "none", premultiplyAlpha: "none" } as const;

/** The RGBA pixels of an image, at its own size and the right way up. */
export function readPixels(source: ImageSource): ImageData | Promise<ImageData> {
  if (classOf(source) === "ImageData") return source as ImageData;
  if (typeof createImageBitmap === "undefined") {
    throw new TypeError(
      "fromImage needs a browser. In Node, decode the image with a library, put its pixels " +
        "in a uint8 tensor, and use ops.resize, crop, toTensor and normalize",
    );
  }
  return decode(source);
}

/** Unless the source is still loading, its present contents are taken before this returns. */
async function decode(source: ImageSource): Promise<ImageData> {
  const kind = classOf(source);
  // A canvas holds no more than its own getImageData gives.
  if (CANVASES.includes(kind)) return draw(source as OffscreenCanvas);
  if (kind === "ImageBitmap") {
    return exactly(source as ImageBitmap, 'make it with { premultiplyAlpha: "none" }, or ');
  }
  const bitmap = await bitmapOf(source);
  try {
    return await exactly(bitmap, kind === "HTMLImageElement" ? "pass its file as a Blob, or " : "");
  } finally {
    bitmap.close();
  }
}

async function exactly(bitmap: ImageBitmap, remedy: string): Promise<ImageData> {
  const drawn = draw(bitmap);
  if (isOpaque(drawn)) return drawn;
  try {
    return await withStraightAlpha(bitmap, drawn);
  } catch (cause) {
    throw new Error(
      `fromImage: cannot read the ${drawn.width} x ${drawn.height} image exactly: it is too ` +
        "large, or has transparency and its colours come only multiplied by alpha; " +
        `${remedy}draw it on a canvas and pass that to accept rounded colours`,
      { cause },
    );
  }
}

async function bitmapOf(source: ImageSource): Promise<ImageBitmap> {
  const kind = classOf(source);
  let fault: string;
  if (kind === "HTMLImageElement") {
    const image = source as HTMLImageElement;
    if (!image.complete) await loadNow(image);
    const got = image.currentSrc ? shortened(image.currentSrc) : "one with no src";
    fault = `expected an img that loads and has a size, got ${got}`;
  } else if (kind === "HTMLVideoElement") {
    fault = "the video has no frame yet; wait for its loadeddata event";
  } else if (kind === "Blob" || kind === "File") {
    const { name, size, type } = source as Blob & { name?: string };
    const got = `${name ? describe(name) : "a Blob"} of ${size} bytes and type ${describe(type)}`;
    fault = `expected an image file that this browser can decode, got ${got}`;
  } else {
    throw new TypeError(
      "fromImage: expected an ImageData, ImageBitmap, canvas, img, video or Blob, " +
        `got ${describe(source)}`,
    );
  }
  try {
    return await createImageBitmap(source, UNALTERED);
  } catch (cause) {
    throw new Error(`fromImage: ${fault}`, { cause });
  }
}

async function loadNow(image: HTMLImageElement): Promise<void> {
  // A lazy image would wait until it is scrolled to.
  const isLazy = image.loading === "lazy";
  if (isLazy) image.loading = "eager";
  try {
    await image.decode();
  } catch (cause) {
    // Until a new src has loaded, the element still shows the old one.
    if (!image.complete)
      throw new Error("fromImage: the img's src changed as it loaded", { cause });
  } finally {
    if (isLazy) image.loading = "lazy";
  }
}

function draw(source: ImageBitmap | OffscreenCanvas): ImageData {
  const { width, height } = source;
  if (!width || !height) {
    const got = "close" in source ? "a closed ImageBitmap" : `a ${width} x ${height} canvas`;
    throw new RangeError(`fromImage: expected at least one pixel, got ${got}`);
  }
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(source, 0, 0);
  try {
    return context.getImageData(0, 0, width, height);
  } catch (cause) {
    if ((cause as Error).name !== "SecurityError") throw cause;
    throw new Error(
      "fromImage: the browser hides the pixels of an image from another origin; " +
        'serve it with CORS and set crossOrigin = "anonymous" before src',
      { cause },
    );
  }
}

// A data: URL holds the whole file.
function shortened(url: string): string {
  return url.length > 200 ? `${url.slice(0, 200)}...` : url;
}
