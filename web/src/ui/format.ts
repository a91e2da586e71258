export const FILE_KINDS = ".ms, .npy, .npz, .safetensors, tensor records, images and raw bytes";

const UNITS = ["B", "kB", "MB", "GB", "TB"];

export const countText = (count: number) => count.toLocaleString("en");

export function counted(count: number, noun: string): string {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${UNITS[power]}`;
}

export function shapeText(shape: readonly number[] | null): string {
  return shape ? `[${shape.join(", ")}]` : "not stored";
}
