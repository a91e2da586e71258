// Where each input of a model comes from. The choices last while the model is open.
import { type Signal, signal } from "@preact/signals";
import type { Feed, Group, Input, Item, Layout, ModelGroup, Preprocessing, Row } from "./types.js";
import { groups, items } from "./workspace.js";

export const DIGITS = "digits.ms";

export interface Port {
  readonly input: Input;
  /** "zeros", "random", "drawing", "image:" and a group's id, or "tensor:" and a key. */
  readonly origin: string;
  readonly choices: Preprocessing;
  /** Of a chosen tensor, if the user has given one. */
  readonly layout?: Layout;
  /** As a data URL; none while the pad is blank. */
  readonly drawing?: string;
}

const chosen = new WeakMap<ModelGroup, Signal<readonly Port[]>>();

export const isDigitSample = ({ source }: ModelGroup) =>
  !!source.isSample && source.filename === DIGITS;
export const images = () => groups.value.filter((group) => group.source?.image);
export const tensorOrigin = ({ key }: Item) => `tensor:${key}`;
export const tensorFrom = (origin: string) =>
  items.value.find((item) => tensorOrigin(item) === origin);

export function takesImage({ shape, layout }: Input): boolean {
  const channels = layout && shape?.[layout.indexOf("C")];
  return Math.abs(shape?.[0] ?? 0) === 1 && [1, 3, 4].includes(channels || 0);
}

/** An origin that is not chosen, or was closed, gives way to the evident one, or to none. */
export function portsOf(model: ModelGroup): Port[] {
  return choicesFor(model).value.map((port) =>
    feedOf(port) ? port : { ...port, origin: evidentOrigin(model, port.input) },
  );
}

export function changePort(model: ModelGroup, position: number, changes: Partial<Port>): void {
  choicesFor(model).value = portsOf(model).map((port, index) =>
    index === position ? { ...port, ...changes } : port,
  );
}

/** Settles the origins, so that a file that is opened later changes none. */
export function settledFeeds(model: ModelGroup): (Feed | undefined)[] {
  const ports = portsOf(model);
  choicesFor(model).value = ports;
  return ports.map(feedOf);
}

/**
 * Changes whenever a run would be given something else. The run itself replaces the tensors of
 * the groups in `ownResults`, which must not outdate it.
 */
export function questionOf(model: ModelGroup, ownResults: readonly string[]): string {
  const feeds = portsOf(model).map(feedOf);
  return JSON.stringify([model.id, feeds], (key, value) => {
    if (key !== "item" && key !== "source") return value;
    return ownResults.includes(value.groupId) ? value.key : value.id;
  });
}

/** The layout in which a tensor is read: the user's, its own label, or else the input's. */
export function layoutFor({ input, layout }: Port, { shape, format }: Item): Layout | undefined {
  if (!input.layout) return undefined;
  const isLabelled = shape.length === 4 && (format === "NCHW" || format === "NHWC");
  return layout ?? (isLabelled ? format : input.layout);
}

function choicesFor(model: ModelGroup): Signal<readonly Port[]> {
  const ports =
    chosen.get(model) ??
    signal(model.graph.inputs.map((input) => ({ input, origin: "", choices: usual(input) })));
  chosen.set(model, ports);
  return ports;
}

function feedOf(port: Port): Feed | undefined {
  const { origin, choices, drawing } = port;
  if (origin === "zeros" || origin === "random") return { from: origin };
  if (origin === "drawing") return { from: origin, url: drawing ?? blankDrawing(), choices };
  const source = images().find(({ id }) => `image:${id}` === origin)?.source;
  if (source) return { from: "image", source, choices };
  const item = tensorFrom(origin);
  return item && { from: "tensor", item, layout: layoutFor(port, item) };
}

function blankDrawing(): string {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
  canvas.getContext("2d")?.fillRect(0, 0, 1, 1);
  return canvas.toDataURL();
}

/** Empty where several things fit, or one fits several places: that is for the user to say. */
function evidentOrigin(model: ModelGroup, input: Input): string {
  if (isDigitSample(model)) return "drawing";
  const { inputs, outputs } = model.graph;
  const fitting = groups.value
    .filter(({ source, graph }) => source && !source.image && !graph)
    .flatMap((group) => group.items.filter((item) => fits(item, input)));
  const named = fitting.filter(({ name }) => name === input.name);
  const [only, another] = named.length ? named : fitting;
  if (only) {
    const rivals = [...inputs, ...outputs].filter((port) => port !== input && fits(only, port));
    return another || (rivals.length && !named.length) ? "" : tensorOrigin(only);
  }
  if (!takesImage(input)) return "random";
  const own = images().filter(({ source }: Group) => !source?.isSample);
  const [image, second] = own.length ? own : images();
  if (!image) return "random";
  return second || inputs.filter(takesImage).length > 1 ? "" : `image:${image.id}`;
}

function fits(item: Item, { shape, dtype, elementNum }: Row): boolean {
  const isFlat = item.shape.length === 1 && item.elementNum === elementNum;
  const isShaped =
    shape?.length === item.shape.length &&
    shape.every((length, axis) => length < 0 || length === item.shape[axis]);
  return item.dtype === dtype && (isFlat || isShaped);
}

function usual(input: Input): Preprocessing {
  const isPixels =
    input.dtype === "uint8" || !(input.quantisation || input.dtype.startsWith("float"));
  return {
    fit: "fill",
    pad: "0",
    resample: "bilinear",
    library: "Pillow",
    order: "RGB",
    range: isPixels ? "bytes" : "unit",
    layout: input.layout ?? "NHWC",
    mean: "0.5",
    std: "0.5",
  };
}
