// What can go into a model's input, and what evidently does.
import { hasShapeOf } from "./layouts.js";
import type { Group, Input, Item, ModelGroup, Row } from "./types.js";
import { groups, items } from "./workspace.js";

export const DIGITS = "digits.ms";

export interface Origin {
  /** "zeros", "random", "drawing", "image:" and a group's id, "tensor:" and a key, or none. */
  readonly origin: string;
  /** It is there for want of the user's own data, and gives way once that is opened. */
  readonly isStandIn: boolean;
}

export const isDigitSample = ({ source }: ModelGroup) =>
  !!source.isSample && source.filename === DIGITS;
export const images = () => groups.value.filter((group) => group.source?.image);
export const imageOrigin = ({ id }: Group) => `image:${id}`;
export const tensorOrigin = ({ key }: Item) => `tensor:${key}`;
export const tensorFrom = (origin: string) =>
  items.value.find((item) => tensorOrigin(item) === origin);
export const holdsReals = ({ dtype, quantisation }: Row) =>
  !!quantisation || dtype.startsWith("float");

export function takesImage({ shape, layout }: Input): boolean {
  const channels = layout && shape?.[layout.indexOf("C")];
  return Math.abs(shape?.[0] ?? 0) === 1 && [1, 3, 4].includes(channels || 0);
}

export function presetOrigin(model: ModelGroup, input: Input): Origin {
  const own = isDigitSample(model) ? "drawing" : ownOrigin(model, input);
  if (own !== undefined) return { origin: own, isStandIn: false };
  const [sample] = takesImage(input) ? images() : [];
  return { origin: sample ? imageOrigin(sample) : "random", isStandIn: true };
}

/** Empty where the user's files leave a doubt, and undefined if none could be meant. */
function ownOrigin({ graph }: ModelGroup, input: Input): string | undefined {
  const tensors = groups.value
    .filter(({ source, graph }) => source && !source.image && !graph)
    .flatMap((group) => group.items);
  const fitting = tensors.filter((item) => fits(item, input));
  const [named, namesake] = fitting.filter(({ name }) => name === input.name);
  if (named) return namesake ? "" : tensorOrigin(named);

  const pictures = takesImage(input) ? images().filter(({ source }) => !source?.isSample) : [];
  if (fitting.length + pictures.length > 1) return "";
  const [[item], [picture]] = [fitting, pictures];
  const others = [...graph.inputs, ...graph.outputs].filter((port) => port !== input);
  if (item) return others.some((port) => fits(item, port)) ? "" : tensorOrigin(item);
  if (picture) return graph.inputs.filter(takesImage).length > 1 ? "" : imageOrigin(picture);
  return tensors.some((item) => nearlyFits(item, input)) ? "" : undefined;
}

function fits(item: Item, port: Row): boolean {
  const converts = item.dtype === port.dtype || (holdsReals(item) && holdsReals(port));
  return converts && hasShapeOf(item, port);
}

/** It may have been meant for the input, though its shape or its dtype is another. */
function nearlyFits(item: Item, input: Input): boolean {
  const isAsLarge = item.elementNum === input.elementNum || item.dataSize === input.dataSize;
  return (isAsLarge || hasShapeOf(item, input)) && (holdsReals(input) || !holdsReals(item));
}
