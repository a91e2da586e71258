// Where each input of a model comes from. The choices last while the model is open.
import { type Signal, signal } from "@preact/signals";
import { layoutMatters, layoutOf, setLayout } from "./layouts.js";
import {
  holdsReals,
  imageOrigin,
  images,
  type Origin,
  presetOrigin,
  tensorFrom,
} from "./origins.js";
import type { Feed, Input, ModelGroup, Preprocessing } from "./types.js";

export interface Port extends Origin {
  readonly input: Input;
  readonly choices: Preprocessing;
  /** As a data URL; none while the pad is blank. */
  readonly drawing?: string;
}

const chosen = new WeakMap<ModelGroup, Signal<readonly Port[]>>();

/** An origin that was closed or only stood in gives way to the preset one, or to none. */
export function portsOf(model: ModelGroup): Port[] {
  return choicesFor(model).value.map((port) =>
    feedOf(port) && !port.isStandIn ? port : { ...port, ...presetOrigin(model, port.input) },
  );
}

export function changePort(model: ModelGroup, position: number, changes: Partial<Port>): void {
  const decided = changes.origin ? { isStandIn: false } : {};
  choicesFor(model).value = portsOf(model).map((port, index) =>
    index === position ? { ...port, ...changes, ...decided } : port,
  );
}

/** Settles the origins and the layouts of flat data, so that a file that is opened later changes none. */
export function settledFeeds(model: ModelGroup): (Feed | undefined)[] {
  const ports = portsOf(model);
  choicesFor(model).value = ports;
  return ports.map((port) => {
    const feed = feedOf(port);
    const isFlat = feed?.from === "tensor" && feed.item.shape.length === 1;
    if (isFlat && feed.layout && layoutMatters(port.input)) setLayout(feed.item, feed.layout);
    return feed;
  });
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

function choicesFor(model: ModelGroup): Signal<readonly Port[]> {
  const ports =
    chosen.get(model) ??
    signal(
      model.graph.inputs.map((input) => ({
        input,
        origin: "",
        isStandIn: false,
        choices: usual(input),
      })),
    );
  chosen.set(model, ports);
  return ports;
}

function feedOf(port: Port): Feed | undefined {
  const { origin, choices, drawing } = port;
  if (origin === "zeros" || origin === "random") return { from: origin };
  if (origin === "drawing") return { from: origin, url: drawing ?? blankDrawing(), choices };
  const image = images().find((group) => imageOrigin(group) === origin);
  if (image?.source) return { from: "image", title: image.title, source: image.source, choices };
  const item = tensorFrom(origin);
  return item && { from: "tensor", item, layout: layoutOf(item, port.input) };
}

function blankDrawing(): string {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
  canvas.getContext("2d")?.fillRect(0, 0, 1, 1);
  return canvas.toDataURL();
}

function usual(input: Input): Preprocessing {
  const isPixels = input.dtype === "uint8" || !holdsReals(input);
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
