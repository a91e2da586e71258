import { classOf } from "../describe.js";
import type { ImageSource } from "./images.js";

/** The RGBA pixels of an image, at its own size and the right way up. */
export function readPixels(source: ImageSource): ImageData | Promise<ImageData> {
  return classOf(source) === "ImageData" ? (source as ImageData) : decode(source);
}

async function decode(source: ImageSource): Promise<ImageData> {
  const bitmap = await createImageBitmap(source, { colorSpaceConversion: "none" });
  try {
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(width, height).getContext("2d", {
      willReadFrequently: true,
    }) as OffscreenCanvasRenderingContext2D;
    context.drawImage(bitmap, 0, 0);
    return context.getImageData(0, 0, width, height);
  } finally {
    bitmap.close();
  }
}
