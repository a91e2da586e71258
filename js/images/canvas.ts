// Pixels as a 2D canvas gives them: exact where they are opaque, and rounded where they are not.
import { classOf } from "../describe.js";

// The file's own numbers, as Pillow gives them.
export const UNALTERED = { colorSpaceConversion: "none", premultiplyAlpha: "none" } as const;

// One canvas serves every frame of a video, and is collected when they stop coming.
let spare: WeakRef<OffscreenCanvasRenderingContext2D> | undefined;

export function draw(source: ImageBitmap | OffscreenCanvas | VideoFrame): ImageData {
  const [width, height] =
    "displayWidth" in source
      ? [source.displayWidth, source.displayHeight]
      : [source.width, source.height];
  if (!width || !height || ("format" in source && !source.codedWidth)) {
    const got = "close" in source ? `a closed ${classOf(source)}` : `a ${width} x ${height} canvas`;
    throw new RangeError(`fromImage: expected at least one pixel, got ${got}`);
  }
  try {
    const context = contextOfSize(width, height);
    context.drawImage(source, 0, 0);
    return context.getImageData(0, 0, width, height);
  } catch (cause) {
    spare = undefined;
    const fault =
      (cause as Error).name === "SecurityError"
        ? "the browser hides the pixels of an image from another origin; " +
          'serve it with CORS and set crossOrigin = "anonymous" before src'
        : `cannot read the ${width} x ${height} image exactly: it is too large for this browser`;
    throw new Error(`fromImage: ${fault}`, { cause });
  }
}

function contextOfSize(width: number, height: number): OffscreenCanvasRenderingContext2D {
  let context = spare?.deref();
  if (!context || context.isContextLost?.()) {
    context = new OffscreenCanvas(width, height).getContext("2d", {
      willReadFrequently: true,
    }) as OffscreenCanvasRenderingContext2D;
    spare = new WeakRef(context);
  } else if (context.canvas.width === width && context.canvas.height === height) {
    context.clearRect(0, 0, width, height);
  } else {
    Object.assign(context.canvas, { width, height });
  }
  return context;
}

export function isOpaque({ data }: ImageData): boolean {
  const pixels = new Int32Array(data.buffer);
  let common = -1;
  for (let index = 0; index < pixels.length; index++) common &= pixels[index] as number;
  return common >>> 24 === 255;
}

/** What a browser draws, without a word, for an image that is too large or that it cannot decode. */
export function isBlank({ data }: ImageData): boolean {
  return !data.some(Boolean);
}
