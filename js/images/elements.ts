// The pixels of an img: those of its file, where that can still be had.
import type { Asset } from "../assets/locate.js";
import { sameBytes, viewBytes } from "../tensor/bytes.js";
import { draw, isOpaque, UNALTERED } from "./canvas.js";
import { checkedRows, decodeFile, openFile } from "./files.js";
import type { Pixels } from "./image-file.js";
import { withStraightAlpha } from "./straight-alpha.js";

/** Unless it is still loading, what it shows is taken before this returns. */
export async function imgPixels(image: HTMLImageElement, pngDecoder: Asset): Promise<Pixels> {
  if (!image.complete) await loadNow(image);
  const url = image.currentSrc;
  const what = url ? shortened(url) : "one with no src";
  const fetchFile = () => fileAt(url, image.crossOrigin === "use-credentials");
  const bitmap = await createImageBitmap(image, UNALTERED).catch(async (cause) => {
    // Its file may tell why.
    const blob = url && (await fetchFile());
    if (blob) await openFile(blob, what);
    throw new Error(`fromImage: expected an img that loads and has a size, got ${what}`, { cause });
  });
  try {
    const drawn = draw(bitmap);
    const blob = await fetchFile();
    const file = blob && (await openFile(blob, what));
    if (file?.isAsShown && isOpaque(drawn)) return await checkedRows(file, drawn);
    if (file?.plain || (file?.hasNoHiddenColours && !isOpaque(drawn))) {
      const own = await decodeFile(file, pngDecoder);
      if (isUnchanging(url) || isSame(own, drawn) || (await shows(file.blob, drawn))) return own;
    }
    if (isOpaque(drawn)) return drawn;
    return await withStraightAlpha(bitmap, drawn, "pass its file as a Blob, or ");
  } finally {
    bitmap.close();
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

/** Nothing if the URL is revoked, out of reach, or a camera's endless stream. */
async function fileAt(url: string, withCredentials: boolean): Promise<Blob | undefined> {
  try {
    const credentials = withCredentials ? "include" : "same-origin";
    const response = await fetch(url, { cache: "force-cache", credentials });
    const isStream = response.headers.get("content-type")?.startsWith("multipart/");
    if (response.ok && !isStream) {
      const blob = await response.blob();
      return blob.size ? blob : undefined;
    }
    await response.body?.cancel();
  } catch {
    // The img still has its pixels.
  }
  return undefined;
}

function isUnchanging(url: string): boolean {
  return /^(blob|data):/.test(url);
}

/** A server may have sent another picture the second time. */
async function shows(blob: Blob, drawn: ImageData): Promise<boolean> {
  const copy = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  try {
    await copy.decode();
    const bitmap = await createImageBitmap(copy, UNALTERED);
    const again = draw(bitmap);
    bitmap.close();
    return isSame(again, drawn);
  } catch {
    return false;
  } finally {
    URL.revokeObjectURL(copy.src);
  }
}

function isSame({ data, width }: Pixels, drawn: ImageData): boolean {
  return width === drawn.width && sameBytes(viewBytes(data), viewBytes(drawn.data));
}

// A data: URL holds the whole file.
function shortened(url: string): string {
  return url.length > 200 ? `${url.slice(0, 200)}...` : url;
}
