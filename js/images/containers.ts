// The outer structure of image files. Firefox and WebKit decode a cut file without a word.
import {
  checkReaches,
  type FileBytes,
  type ImageFile,
  orientationIn,
  textAt,
  viewOf,
} from "./image-file.js";
import { openPng } from "./png.js";

interface Container {
  name: string;
  /** Matches the file's first bytes. */
  start: RegExp;
  /** Throws a RangeError if the file is cut short. Without it, the browser is on its own. */
  open?(bytes: FileBytes): ImageFile | Promise<ImageFile>;
}

const CONTAINERS: readonly Container[] = [
  { name: "PNG", start: /^\x89PNG(?!.{8}CgBI)/s, open: openPng },
  { name: "JPEG", start: /^\xff\xd8\xff/, open: openJpeg },
  { name: "WebP", start: /^RIFF.{4}WEBP/s, open: openWebp },
  { name: "GIF", start: /^GIF8[79]a/, open: openGif },
  { name: "BMP", start: /^BM.{13}\0{3}/s, open: openBmp },
  { name: "AVIF", start: /^.{4}ftypavi/s },
  { name: "HEIC", start: /^.{4}ftyp(hei|mif)/s },
  { name: "TIFF", start: /^(II\*\0|MM\0\*)/ },
  { name: "HTML", start: /^\s*<(!doctype html|html)/i },
  { name: "SVG", start: /^\s*<(\?xml|svg)/ },
];

export async function containerOf(file: Blob): Promise<Container | undefined> {
  const head = textAt(new Uint8Array(await file.slice(0, 32).arrayBuffer()), 0, 32);
  return CONTAINERS.find(({ start }) => start.test(head));
}

const [JPEG_PROFILE, JPEG_SCAN, JPEG_END] = [0xe2, 0xda, 0xd9];

/** Every browser applies a JPEG's orientation, and WebKit its colour profile too. */
function openJpeg(bytes: FileBytes): ImageFile {
  const view = viewOf(bytes);
  const kept: FileBytes[] = [];
  let [from, at] = [0, 2];
  while (view.getUint16(at) !== 0xff00 + JPEG_SCAN) {
    // Decoders skip stray bytes between segments.
    const marker = view.getUint8(at + 1);
    const isSegment = bytes[at] === 0xff && marker >= 0xc0 && marker < 0xff;
    const end = isSegment ? at + 2 + view.getUint16(at + 2) : at + 1;
    if (isSegment && marker === JPEG_PROFILE) {
      kept.push(bytes.subarray(from, at));
      from = end;
    }
    at = end;
  }
  let end = bytes.lastIndexOf(JPEG_END);
  while (end > at && bytes[end - 1] !== 0xff) end = bytes.lastIndexOf(JPEG_END, end - 1);
  if (end <= at) throw new RangeError("the file ends early");
  return { plain: from ? [...kept, bytes.subarray(from)] : undefined, isOpaque: true };
}

const WEBP_FLAGS_AT = 20;
const WEBP_PROFILE_AND_EXIF = 0x28;

function openWebp(bytes: FileBytes): ImageFile {
  const view = viewOf(bytes);
  const size = 8 + view.getUint32(4, true);
  checkReaches(view, size);
  const chunks = new Map<string, FileBytes>();
  for (let at = 12; at + 8 <= size; ) {
    const length = view.getUint32(at + 4, true);
    const end = at + 8 + length + (length % 2);
    chunks.set(textAt(bytes, at, 4), bytes.subarray(at, end));
    at = end;
  }
  const colours = chunks.get("VP8 ");
  if (!chunks.has("VP8X")) return { isOpaque: !!colours };
  view.setUint8(WEBP_FLAGS_AT, view.getUint8(WEBP_FLAGS_AT) & ~WEBP_PROFILE_AND_EXIF);
  const orientation = orientationIn(chunks.get("EXIF")?.subarray(8));
  if (!colours) return { plain: [bytes], orientation };
  // A lossy WebP keeps its alpha apart from its colours.
  const header = bytes.slice(0, 12);
  viewOf(header).setUint32(4, 4 + colours.length, true);
  const masked = chunks.has("ALPH") ? [bytes] : undefined;
  return { plain: [header, colours], masked, isOpaque: true, orientation };
}

const [GIF_EXTENSION, GIF_FRAME] = [0x21, 0x2c];

/** Only the first frame need be whole. */
function openGif(bytes: FileBytes): ImageFile {
  const view = viewOf(bytes);
  const paletteBytes = (flags: number) => (flags & 0x80 ? 6 << (flags & 7) : 0);
  const afterBlocks = (start: number) => {
    let at = start;
    while (view.getUint8(at)) at += 1 + view.getUint8(at);
    return at + 1;
  };
  let at = 13 + paletteBytes(view.getUint8(10));
  while (view.getUint8(at) === GIF_EXTENSION) at = afterBlocks(at + 2);
  if (bytes[at] === GIF_FRAME) afterBlocks(at + 11 + paletteBytes(view.getUint8(at + 9)));
  return { hasNoHiddenColours: true };
}

function openBmp(bytes: FileBytes): ImageFile {
  const view = viewOf(bytes);
  const word = (at: number) => view.getInt32(at, true);
  // OS/2's header is shorter, and laid out otherwise.
  if (word(14) < 40) return {};
  const rowBytes = 4 * Math.ceil((word(18) * view.getUint16(28, true)) / 32);
  const isCompressed = ![0, 3].includes(word(30));
  checkReaches(view, word(10) + (isCompressed ? word(34) : rowBytes * Math.abs(word(22))));
  if (view.getUint16(28, true) !== 32 || word(30) !== 0) return {};
  // Such a pixel's fourth byte is unused, though WebKit takes it for alpha.
  for (let at = word(10) + 3; at < bytes.length; at += 4) bytes[at] = 255;
  return { plain: [bytes], isOpaque: true };
}
