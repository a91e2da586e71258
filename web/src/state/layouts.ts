// Which tensors have an input's shape, and in which layout each is read.
import { signal } from "@preact/signals";
import type { Input, Item, Layout, Row } from "./types.js";
import { models } from "./workspace.js";

export const LAYOUTS = ["NHWC", "NCHW"] as const;

type Shaped = Row & { layout?: Layout | null };

// A layout belongs to the data, so every model reads a tensor in the same one.
const known = signal<Record<string, Layout>>({});
// A result takes over the layout of the one that it replaces only if it is arranged alike.
const placeOf = ({ groupId, key, shape, format }: Item) => `${groupId} ${key} ${shape} ${format}`;

export function setLayout(item: Item, layout: Layout): void {
  known.value = { ...known.value, [placeOf(item)]: layout };
}

export const permuted = (shape: number[], from: Layout, to: Layout) =>
  [...to].map((axis) => shape[from.indexOf(axis)] as number);

/** With one channel or one pixel, both layouts put the values in the same order. */
export function layoutMatters({ shape, layout }: Shaped): boolean {
  if (!shape || !layout) return false;
  const [, height, width, channels] = permuted(shape, layout, "NHWC");
  return channels !== 1 && !(height === 1 && width === 1);
}

/** In either layout. */
export function hasShapeOf(item: Item, port: Shaped): boolean {
  return LAYOUTS.some((layout) => fitsAs(item, port, layout));
}

/** None for flat data that open models would each read in their own way. */
export function layoutOf(item: Item, input: Input): Layout | undefined {
  if (!input.layout) return undefined;
  const label = item.shape.length === 4 ? LAYOUTS.find((each) => each === item.format) : undefined;
  const given = known.value[placeOf(item)] ?? label;
  if (given) return given;
  const [only, another] = LAYOUTS.filter((layout) => fitsAs(item, input, layout));
  if (!another) return only ?? input.layout;
  const readers = models.value
    .flatMap(({ graph }) => graph.inputs)
    .filter((each) => layoutMatters(each) && hasShapeOf(item, each));
  const isDisputed = layoutMatters(input) && readers.some(({ layout }) => layout !== input.layout);
  return isDisputed ? undefined : input.layout;
}

function fitsAs({ shape: given }: Item, { shape, layout }: Shaped, stored: Layout): boolean {
  if (!shape) return false;
  const wanted = layout ? permuted(shape, layout, stored) : shape;
  if (given.length === 1) return !!filled(wanted, given[0] as number);
  const squeezed = (axes: number[]) => `${axes.filter((length) => length !== 1)}`;
  const added = wanted.length - given.length;
  const agrees = (length: number, axis: number) => [-1, given[axis - added] ?? 1].includes(length);
  return squeezed(given) === squeezed(wanted) || (added >= 0 && wanted.every(agrees));
}

/** The shape that holds `count` values, if there is just one. */
export function filled(shape: number[], count: number): number[] | undefined {
  const dynamic = shape.filter((length) => length < 0).length;
  const rest = count / Math.abs(shape.reduce((a, b) => a * b, 1));
  const fits = dynamic ? dynamic === 1 && Number.isInteger(rest) : rest === 1;
  return fits ? shape.map((length) => (length < 0 ? rest : length)) : undefined;
}
