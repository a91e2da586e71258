// A model's run, and what the Model tool keeps for each model.
import { computed, signal } from "@preact/signals";
import { type Report, withProgress } from "./activity.js";
import { runModel } from "./engine.js";
import { feedAll } from "./feeding.js";
import { questionOf, settledFeeds } from "./inputs.js";
import { Job } from "./job.js";
import { traceLayers } from "./layers.js";
import { collect, inspector } from "./python.js";
import { runScript } from "./scripts.js";
import { predictionSnippet } from "./snippets.js";
import { type FedInput, type Item, type ModelGroup, refOf, type Spec } from "./types.js";
import {
  closeGroup,
  models,
  readSource,
  selectedGroup,
  selectedId,
  setResults,
} from "./workspace.js";

export const chosenModelId = signal("");
export const chosenModel = computed(
  () => models.value.find((model) => model.id === chosenModelId.value) ?? models.value[0],
);
selectedGroup.subscribe((group) => {
  if (group?.graph) chosenModelId.value = group.id;
});

export interface Prediction {
  snippet: string;
  outputs: { item: Item; classes: { index: number; score: string; share: number }[] }[];
  milliseconds: number;
}

export class Runner {
  readonly job = new Job<Prediction>();
  readonly keepsLayers = signal(false);
  readonly labels = signal<{ filename: string; names: string[] } | undefined>(undefined);
  readonly #model: ModelGroup;

  constructor(model: ModelGroup) {
    this.#model = model;
  }

  get #question() {
    return questionOf(this.#model, [runGroupId(this.#model), layersGroupId(this.#model)]);
  }

  get answer() {
    return this.job.answerTo(this.#question);
  }

  run(): void {
    const [model, keepsLayers] = [this.#model, this.keepsLayers.value];
    const feeds = settledFeeds(model);
    const work = async (stop: AbortSignal, report: Report) =>
      predict(model, await feedAll(model, feeds), keepsLayers, stop, report);
    this.job.submit(this.#question, (stop) =>
      withProgress(`Running ${model.title}`, (report) => work(stop, report), stop),
    );
  }
}

const runners = new WeakMap<ModelGroup, Runner>();

export function runnerOf(model: ModelGroup): Runner {
  const runner = runners.get(model) ?? new Runner(model);
  runners.set(model, runner);
  return runner;
}

const runGroupId = (model: { id: string }) => `run-${model.id}`;
export const layersGroupId = (model: { id: string }) => `layers-${model.id}`;

async function predict(
  model: ModelGroup,
  inputs: FedInput[],
  keepsLayers: boolean,
  stop: AbortSignal,
  report: Report,
): Promise<Prediction> {
  const tensors = inputs.map(({ tensor }) => tensor);
  const { outputs, milliseconds } = await runModel(model.source.blob, tensors, stop);
  const layers = keepsLayers && (await traceLayers(model, inputs, stop, report));
  const py = await inspector.holding([model.source]);
  const { blob, reply: specs } = await collect<Spec[]>((writePiece) =>
    py.pack_run(model.source.id, tensors, outputs, writePiece),
  );
  const contents = await readSource(blob, "outputs", {}, report, stop);
  const { source } = contents;
  source.note = `From a run on ${inputs.map(({ title }) => title).join(", ")}.`;
  const script = runScript(source, model, inputs, specs.slice(inputs.length), false);
  source.script = { steps: script.steps, tensors: [...script.inputs, ...script.tensors] };

  // The layers of an earlier run would pass for this one's.
  if (layers) setResults(layersGroupId(model), `Layers of ${model.title}`, layers.contents);
  else closeGroup(layersGroupId(model));
  const groupId = runGroupId(model);
  const added = setResults(groupId, `Run of ${model.title}`, contents);
  const listed = await Promise.all(
    added
      .slice(inputs.length)
      .map(async (item) => ({ item, classes: await py.top_classes(refOf(item)) })),
  );
  // Classes are on show already, so the viewer is better spent on what the model was given.
  const shown = listed.find(({ classes }) => !classes.length)?.item ?? added[0];
  const isWatching = [groupId, layersGroupId(model)].includes(selectedGroup.value?.id ?? "");
  if (shown && !isWatching) selectedId.value = shown.id;
  return { snippet: predictionSnippet(model, inputs), milliseconds, outputs: listed };
}
