// A PNG's chunks: which of them a decoder gets, and whether they are whole.
import {
  checkReaches,
  type FileBytes,
  type ImageFile,
  orientationIn,
  textAt,
  viewOf,
} from "./image-file.js";

const SIGNATURE_BYTES = 8;
// Some files lack it, and are whole otherwise.
const END = Uint8Array.of(0, 0, 0, 0, 0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82);
// By colour type: grey, RGB, palette, grey with alpha, RGBA.
const CHANNELS: Record<number, number> = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };
// Some browser or other changes the pixels for each of these.
const APPLIED_CHUNKS = ["gAMA", "cHRM", "iCCP", "cICP", "eXIf", "acTL"];

interface Chunk {
  type: string;
  whole: FileBytes;
  data: FileBytes;
}

export async function openPng(bytes: FileBytes): Promise<ImageFile> {
  const view = viewOf(bytes);
  checkReaches(view, 33);
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  const [depth, channels] = [view.getUint8(24), CHANNELS[view.getUint8(25)] ?? 0];
  const chunks = chunksOf(bytes);
  const ofType = (...types: string[]) => chunks.filter(({ type }) => types.includes(type));
  const fileOf = (...types: string[]) => [
    bytes.subarray(0, SIGNATURE_BYTES),
    ...ofType("IHDR", "PLTE", "IDAT", ...types).map(({ whole }) => whole),
    END,
  ];

  if (!ofType("IHDR", "PLTE", "tRNS", "IDAT").every(isIntact)) throw new Error("a CRC is wrong");
  const rowBytes = 1 + Math.ceil((width * channels * depth) / 8);
  const hasAllRows = async () =>
    (await inflatedSize(ofType("IDAT").map(({ data }) => data))) >= height * rowBytes;
  if (!ofType("IEND").length && !(await hasAllRows())) {
    const hasEnd = textAt(bytes, bytes.length - 8, 4) === "IEND";
    throw hasEnd ? new Error("a chunk's length is wrong") : new RangeError("the file ends early");
  }
  // An interlaced image shows no sign of a missing pass.
  if (view.getUint8(28) && !(await hasAllRows())) throw new Error("rows are missing");

  const file: ImageFile = {
    plain: fileOf(),
    isAsShown: depth < 16 && !ofType(...APPLIED_CHUNKS).length,
    orientation: orientationIn(ofType("eXIf")[0]?.data),
    hasAllRows,
  };
  const hasAlpha = channels % 2 === 0;
  const transparency = hasAlpha ? undefined : ofType("tRNS")[0]?.data;
  if (hasAlpha || depth === 16) {
    const colour = transparency && viewOf(transparency);
    const transparent =
      colour && Array.from({ length: colour.byteLength >> 1 }, (_, at) => colour.getUint16(2 * at));
    return { ...file, png: { isDeep: depth === 16, transparent } };
  }
  return { ...file, masked: transparency && fileOf("tRNS"), isOpaque: true };
}

/** As far as they are whole. */
function chunksOf(bytes: FileBytes): Chunk[] {
  const view = viewOf(bytes);
  const chunks: Chunk[] = [];
  for (let start = SIGNATURE_BYTES; start + 12 <= bytes.length; ) {
    const end = start + 12 + view.getUint32(start);
    if (end > bytes.length) break;
    const whole = bytes.subarray(start, end);
    chunks.push({ type: textAt(whole, 4, 4), whole, data: whole.subarray(8, -4) });
    if (chunks.at(-1)?.type === "IEND") break;
    start = end;
  }
  return chunks;
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

function isIntact({ whole }: Chunk): boolean {
  const end = whole.length - 4;
  let crc = -1;
  for (let at = 4; at < end; at++) {
    crc = (crc >>> 8) ^ (CRC_TABLE[(crc ^ (whole[at] as number)) & 0xff] as number);
  }
  return ~crc === viewOf(whole).getInt32(end);
}

/** 0 if the stream is broken, or fails its checksum. */
async function inflatedSize(pieces: FileBytes[]): Promise<number> {
  let size = 0;
  const counter = new WritableStream<Uint8Array>({
    write(piece) {
      size += piece.length;
    },
  });
  const inflated = new Blob(pieces).stream().pipeThrough(new DecompressionStream("deflate"));
  return inflated.pipeTo(counter).then(
    () => size,
    () => 0,
  );
}
