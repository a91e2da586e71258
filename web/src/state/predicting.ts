// A model's run: its inputs made, its outputs listed.
import { computed, signal } from "@preact/signals";
import { transfer } from "comlink";
import type { ImageOptions, MSTensor } from "mstensor";
import { stopEngine, withEngine } from "../model/engine.js";
import { type Report, withProgress } from "./activity.js";
import { collect, inspector } from "./python.js";
import { predictionSnippet } from "./snippets.js";
import { type Item, type ModelGroup, refOf } from "./types.js";
import { addResults, models, readSource, selectedGroup, selectedId } from "./workspace.js";

export const DIGITS = "digits.ms";

export const chosenModelId = signal("");
export const chosenModel = computed(
  () => models.value.find((model) => model.id === chosenModelId.value) ?? models.value[0],
);
selectedGroup.subscribe((group) => {
  if (group?.graph) chosenModelId.value = group.id;
});

/** What model_io.py turns into `fromImage`'s options. */
export type Preprocessing = Record<
  "fit" | "resample" | "order" | "range" | "layout" | "mean" | "std",
  string
>;

export type Feed =
  | { from: "zeros" | "random" }
  | { from: "tensor"; item: Item }
  | { from: "image"; image: Blob | HTMLCanvasElement; filename?: string; choices: Preprocessing };

export interface FedInput {
  feed: Feed;
  tensor: MSTensor;
  options?: ImageOptions;
}

export interface Prediction {
  snippet: string;
  outputs: { item: Item; classes: { index: number; score: string; share: number }[] }[];
  milliseconds: number;
}

export function loadModel({ source, title }: ModelGroup): Promise<void> {
  return withProgress(`Loading ${title} into the engine`, () =>
    withEngine((remote) => remote.load(source.id, source.blob)),
  );
}

export function stopModel(): void {
  stopEngine(new Error("Stopped."));
}

export function predict(model: ModelGroup, feeds: Feed[]): Promise<Prediction> {
  return withProgress(`Running ${model.title}`, async (report) => {
    const inputs: FedInput[] = [];
    for (const [position, feed] of feeds.entries()) inputs.push(await fed(model, position, feed));
    const snippet = predictionSnippet(model, inputs);
    await loadModel(model);
    const given = inputs.map(({ tensor }) => {
      const { shape, dtype, format } = tensor;
      return { shape, dtype, format, data: tensor.getData() };
    });
    const buffers = given.map(({ data }) => data);
    const { outputs, milliseconds } = await withEngine((remote) =>
      remote.predict(model.source.id, transfer(given, buffers)),
    );
    const { runtime } = await inspector.start();
    const tensors = outputs.map((output) => runtime.tensor(output));
    return { snippet, milliseconds, outputs: await list(model, inputs, tensors, report) };
  });
}

async function fed(model: ModelGroup, position: number, feed: Feed): Promise<FedInput> {
  const { id } = model.source;
  const py = await inspector.holding([model.source]);
  if (feed.from === "tensor") {
    await inspector.holding([feed.item.source]);
    return { feed, tensor: await py.open_input(id, position, refOf(feed.item)) };
  }
  if (feed.from !== "image") {
    return { feed, tensor: await py.blank_input(id, position, feed.from === "random") };
  }
  const { runtime } = await inspector.start();
  const { width, height } =
    feed.image instanceof Blob ? await createImageBitmap(feed.image) : feed.image;
  const options = await py.image_options(id, position, width, height, feed.choices);
  const image = await runtime.fromImage(feed.image, options);
  return { feed, options, tensor: await py.fit_input(id, position, image) };
}

async function list(model: ModelGroup, inputs: FedInput[], outputs: MSTensor[], report: Report) {
  const py = await inspector.holding([model.source]);
  const tensors = inputs.map(({ tensor }) => tensor);
  const { blob, reply: names } = await collect<string[]>((writePiece) =>
    py.pack_run(model.source.id, tensors, outputs, writePiece),
  );
  const groupId = `run-${model.id}`;
  const contents = await readSource(blob, "outputs", {}, report);
  const added = addResults(groupId, `Run of ${model.title}`, contents);
  const listed = await Promise.all(
    added
      .filter((item) => names.indexOf(item.name) >= inputs.length)
      .map(async (item) => ({ item, classes: await py.top_classes(refOf(item)) })),
  );
  // Classes are on show already, so the viewer is better spent on what the model was given.
  const shown = listed.find(({ classes }) => !classes.length)?.item ?? added[0];
  if (shown && selectedGroup.value?.id !== groupId) selectedId.value = shown.id;
  return listed;
}
