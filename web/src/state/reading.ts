// A file's bytes as tensors: an image's through the browser's decoders, any other through Python.
import { PythonError } from "mstensor";
import { messageOf, type Report } from "./activity.js";
import { collect, inspector } from "./python.js";
import type { Hints } from "./types.js";
import { type Contents, readSource } from "./workspace.js";

const MAX_FILE_BYTES = 2 ** 31 - 1;
const IMAGE_START = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP)/s;
// Systems take some of these for a camera's or a workstation's images.
const RAW_NAME = /\.(bin|raw|dat|input|rgba?|bgra?|gr[ae]y|yuv|nv12|nv21)$/i;

/** Neither the file's content nor its name says what it holds. */
export class UnknownKind extends Error {}
/** The bytes cannot be had, so no other way of reading them would help. */
export class Unreadable extends Error {}

export async function readFile(file: File, hints: Hints, report: Report): Promise<Contents> {
  const copy = await copyOf(file);
  const head = String.fromCharCode(...new Uint8Array(await copy.slice(0, 32).arrayBuffer()));
  const isNamedRaw = RAW_NAME.test(file.name);
  const isImage = IMAGE_START.test(head) || (file.type.startsWith("image/") && !isNamedRaw);
  try {
    if (hints.kind || !isImage) return await readSource(copy, file.name, hints, report);
    return await readImage(copy, file.name, head, report);
  } catch (error) {
    // Raw values can start as a JPEG does, by chance.
    const isChance = !hints.kind && isNamedRaw && head.startsWith("\xff\xd8\xff");
    const isUnknown = error instanceof PythonError && error.type === "UnknownKind";
    throw isChance || isUnknown ? new UnknownKind() : error;
  }
}

/** A File stops being readable once it changes on disk, and open work must outlive that. */
async function copyOf(file: File): Promise<Blob> {
  if (file.size > MAX_FILE_BYTES) throw new Unreadable("it is larger than the limit of 2 GiB");
  const bytes = await new Response(file.stream()).blob().catch((cause) => {
    throw new Unreadable("it cannot be read; it may be a folder, or have been moved", { cause });
  });
  if (!bytes.size) throw new Unreadable("the file is empty");
  return new Blob([bytes], { type: file.type });
}

async function readImage(image: Blob, filename: string, head: string, report: Report) {
  const { runtime, py } = await inspector.start();
  const name = filename.replace(/.*\//s, "").replace(/(?<=.)\.[^.]*$/, "");
  const isPngOf16Bits = head.startsWith("IHDR", 12) && head.charCodeAt(24) === 16;
  const dtype = isPngOf16Bits ? "uint16" : "uint8";
  const options = { name, channels: "RGBA", dtype, format: "NHWC" } as const;
  const pixels = await runtime.fromImage(image, options).catch((cause) => {
    // What comes before the fault is for whoever calls the function.
    throw new Error(messageOf(cause).replace(/^expected .*?: /, ""), { cause });
  });
  const { blob } = await collect((writePiece) => py.pack_image(pixels, writePiece));
  const contents = await readSource(blob, filename, {}, report);
  contents.source.image = image;
  return contents;
}
