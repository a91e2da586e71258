/** The pixels of an image, row by row, of 1 to 4 channels. ops/samples.py makes upright RGBA of them. */
export interface Pixels {
  readonly data: Uint8Array | Uint8ClampedArray | Uint16Array;
  readonly width: number;
  readonly height: number;
  /** EXIF's, if it has yet to be applied. */
  readonly orientation?: number;
  /** The one colour that stands for transparency. */
  readonly transparent?: readonly number[];
}

export type FileBytes = Uint8Array<ArrayBuffer>;

/** A file, ready to decode. Browsers differ in the metadata that they apply, so it is taken out. */
export interface ImageFile {
  /** What to decode, if it is not the file as it came. */
  plain?: FileBytes[];
  /** What `plain` leaves out changes no pixel in any browser. */
  isAsShown?: boolean;
  /** Slow, so it is asked only where a decoder may have made rows up. */
  hasAllRows?(): Promise<boolean>;
  /** The file with its transparency, where that can be left out of `plain`. */
  masked?: FileBytes[];
  /** `plain` holds no transparency. */
  isOpaque?: boolean;
  orientation?: number;
  /** Browsers give what is transparent as black, so a canvas loses nothing. */
  hasNoHiddenColours?: boolean;
  /** For a PNG that a canvas may not hold exactly. */
  png?: { isDeep: boolean; transparent?: number[] };
}

/** Reading past the end of a file's DataView throws a RangeError too. */
export function checkReaches(view: DataView, end: number): void {
  if (end > view.byteLength) throw new RangeError("the file ends early");
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function textAt(bytes: Uint8Array, start: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(start, start + length));
}

const ORIENTATION_TAG = 274;

/** Damaged EXIF has no orientation, and is no reason to refuse the pixels. */
export function orientationIn(exif: Uint8Array | undefined): number | undefined {
  if (!exif) return undefined;
  const view = viewOf(exif.subarray(textAt(exif, 0, 4) === "Exif" ? 6 : 0));
  try {
    const isLittle = view.getUint8(0) === "I".charCodeAt(0);
    const first = view.getUint32(4, isLittle) + 2;
    const end = first + 12 * view.getUint16(first - 2, isLittle);
    for (let entry = first; entry < end; entry += 12) {
      if (view.getUint16(entry, isLittle) !== ORIENTATION_TAG) continue;
      const isLong = view.getUint16(entry + 2, isLittle) === 4;
      return isLong ? view.getUint32(entry + 8, isLittle) : view.getUint16(entry + 8, isLittle);
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return undefined;
}
