import type { Asset } from "../assets/locate.js";
import { classOf, describe } from "../describe.js";
import { draw, isOpaque, UNALTERED } from "./canvas.js";
import { imgPixels } from "./elements.js";
import { decodeFile, openFile } from "./files.js";
import { framePixels } from "./frames.js";
import type { Pixels } from "./image-file.js";
import { withStraightAlpha } from "./straight-alpha.js";

const FRAME_PATIENCE_MS = 3000;

/** What `fromImage` reads. It may come from another frame. */
export type ImageSource =
  | ImageData
  | ImageBitmap
  | HTMLCanvasElement
  | OffscreenCanvas
  | HTMLImageElement
  | HTMLVideoElement
  | VideoFrame
  | Blob;

/** An image's pixels, at its own size. What is not still loading is taken before this returns. */
export function readPixels(source: ImageSource, pngDecoder: Asset): Pixels | Promise<Pixels> {
  const kind = classOf(source);
  if (kind === "ImageData") return source as ImageData;
  if (typeof createImageBitmap === "undefined") {
    throw new TypeError(
      "fromImage needs a browser. In Node, decode the image with a library, put its pixels " +
        "in a uint8 tensor, and use ops.resize, crop, toTensor and normalize",
    );
  }
  switch (kind) {
    case "HTMLCanvasElement":
    case "OffscreenCanvas":
      // A canvas holds no more than its own getImageData gives.
      return draw(source as OffscreenCanvas);
    case "ImageBitmap":
      return exactly(
        source as ImageBitmap,
        'pass its file as a Blob, make it with { premultiplyAlpha: "none" }, or ',
      );
    case "VideoFrame":
      return framePixels(source as VideoFrame);
    case "HTMLVideoElement":
      return videoPixels(source as HTMLVideoElement);
    case "HTMLImageElement":
      return imgPixels(source as HTMLImageElement, pngDecoder);
    case "Blob":
    case "File":
      return blobPixels(source as Blob, pngDecoder);
    default:
      throw new TypeError(
        "fromImage: expected an ImageData, ImageBitmap, VideoFrame, canvas, img, video or Blob, " +
          `got ${describe(source)}`,
      );
  }
}

function exactly(bitmap: ImageBitmap, remedy: string): Pixels | Promise<Pixels> {
  const drawn = draw(bitmap);
  return isOpaque(drawn) ? drawn : withStraightAlpha(bitmap, drawn, remedy);
}

async function videoPixels(video: HTMLVideoElement): Promise<Pixels> {
  if (video.readyState === video.HAVE_NOTHING) {
    throw new Error("fromImage: the video has no frame yet; wait for its loadedmetadata event");
  }
  try {
    return await shownBy(video);
  } catch (error) {
    if (((error as Error).cause as Error | undefined)?.name === "SecurityError") throw error;
    // With preload="metadata", a browser may decode nothing until someone waits for a frame.
    await nextFrame(video);
    return shownBy(video);
  }
}

function nextFrame(video: HTMLVideoElement): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      video.cancelVideoFrameCallback(request);
      resolve();
    };
    const timer = setTimeout(done, FRAME_PATIENCE_MS);
    const request = video.requestVideoFrameCallback(done);
  });
}

async function shownBy(video: HTMLVideoElement): Promise<Pixels> {
  const bitmap = await createImageBitmap(video, UNALTERED).catch((cause) => {
    throw new Error("fromImage: the video shows no frame; play it, or seek it", { cause });
  });
  try {
    return await exactly(bitmap, "");
  } finally {
    bitmap.close();
  }
}

async function blobPixels(blob: Blob & { name?: string }, pngDecoder: Asset): Promise<Pixels> {
  const { name, size, type } = blob;
  const what = `${name ? describe(name) : "a Blob"} of ${size} bytes and type ${describe(type)}`;
  return decodeFile(await openFile(blob, what), pngDecoder);
}
