// A file's own pixels. The browser decodes what a canvas holds exactly, and fast-png the other PNGs.
import type * as FastPng from "fast-png";
import { importScript } from "../assets/download.js";
import type { Asset } from "../assets/locate.js";
import { draw, isBlank, isOpaque, UNALTERED } from "./canvas.js";
import { containerOf } from "./containers.js";
import type { ImageFile, Pixels } from "./image-file.js";
import { withStraightAlpha } from "./straight-alpha.js";

export interface OpenFile extends ImageFile {
  blob: Blob;
  /** The error for a file that a decoder refuses. */
  undecodable(cause?: unknown): Error;
}

/** Refuses a file that is cut short. `what` names it in messages. */
export async function openFile(blob: Blob, what: string): Promise<OpenFile> {
  const refusal = (fault: string, cause?: unknown) =>
    new Error(
      `fromImage: expected an image file that this browser can decode, got ${what}: ${fault}`,
      { cause },
    );
  if (!blob.size) throw refusal("it is empty");
  const { name, open } = (await containerOf(blob)) ?? {};
  const undecodable = (cause?: unknown) =>
    refusal(open ? `the ${name} is damaged` : whyUnknown(name), cause);
  const bytes = open && new Uint8Array(await blob.arrayBuffer());
  try {
    return { ...(bytes && (await open(bytes))), blob, undecodable };
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw undecodable(cause);
    throw refusal(`the ${name} is cut short; download or save it again`, cause);
  }
}

function whyUnknown(name: string | undefined): string {
  if (name === "HTML") return "it is a web page; check the URL that it came from";
  if (name === "SVG") return "it is SVG; load it in an img, and pass that";
  if (name)
    return `it is ${name}, and is damaged, cut short or unknown here; save it as PNG or JPEG`;
  return "it does not start as a PNG, JPEG, WebP, GIF, BMP or AVIF does";
}

export async function decodeFile(file: OpenFile, pngDecoder: Asset): Promise<Pixels> {
  const pixels = file.png ? await pngPixels(file, pngDecoder) : await browserPixels(file);
  const { data, width, height } = pixels;
  const { orientation, png } = file;
  return { data, width, height, orientation, transparent: png?.transparent };
}

async function pngPixels(file: OpenFile, decoder: Asset): Promise<Pixels> {
  // Many a PNG has an alpha channel and no use for it, and the browser is the quicker decoder.
  if (!file.png?.isDeep) {
    const drawn = await withBitmap(file, file.plain, draw).catch(() => undefined);
    if (drawn && isOpaque(drawn)) return checkedRows(file, drawn);
  }
  if (!(await file.hasAllRows?.())) throw file.undecodable();
  const { decode } = await importScript<typeof FastPng>(decoder);
  const bytes = await new Blob(file.plain).arrayBuffer();
  try {
    return decode(bytes);
  } catch (cause) {
    throw file.undecodable(cause);
  }
}

async function browserPixels(file: OpenFile): Promise<Pixels> {
  const pixels = await withBitmap(file, file.plain, (bitmap) => {
    const drawn = draw(bitmap);
    if (isOpaque(drawn) || (file.hasNoHiddenColours && !isBlank(drawn))) return drawn;
    if (!file.isOpaque) return withStraightAlpha(bitmap, drawn, "save it as a PNG, or ");
    throw new Error(
      `fromImage: cannot read the ${drawn.width} x ${drawn.height} image exactly: it is too ` +
        "large for this browser, or its file is damaged",
    );
  });
  if (file.masked) {
    const { data } = await withBitmap(file, file.masked, draw);
    for (let at = 3; at < data.length; at += 4) pixels.data[at] = data[at] as number;
  }
  return checkedRows(file, pixels);
}

/** Without a word, a browser may paint the rows that it cannot decode white or black. */
export async function checkedRows(file: OpenFile, drawn: ImageData): Promise<ImageData> {
  const last = drawn.data.subarray(-4, -1).join();
  const isSuspect = last === "255,255,255" || last === "0,0,0";
  if (isSuspect && (await file.hasAllRows?.()) === false) throw file.undecodable();
  return drawn;
}

async function withBitmap(
  file: OpenFile,
  parts: ImageFile["plain"],
  read: (bitmap: ImageBitmap) => ImageData | Promise<ImageData>,
): Promise<ImageData> {
  const blob = parts ? new Blob(parts) : file.blob;
  const bitmap = await createImageBitmap(blob, UNALTERED).catch((cause) => {
    throw file.undecodable(cause);
  });
  try {
    return await read(bitmap);
  } finally {
    bitmap.close();
  }
}
