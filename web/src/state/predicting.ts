// A model's run, and what the Model tool keeps for each model.
import { computed, signal } from "@preact/signals";
import { type Report, withProgress } from "./activity.js";
import { runModel } from "./engine.js";
import { feedAll, runNote } from "./feeding.js";
import { questionOf, settledFeeds } from "./inputs.js";
import { Job } from "./job.js";
import { traceLayers } from "./layers.js";
import { collect, inspector } from "./python.js";
import { runScript } from "./scripts.js";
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

/** From outputs.py. */
export interface Vector {
  areScores: boolean;
  first: string[];
  classes: { index: number; score: string; share: number }[];
}

export interface Prediction {
  inputs: FedInput[];
  outputs: { item: Item; vector: Vector | null }[];
  milliseconds: number;
}

export class Runner {
  readonly job = new Job<Prediction>();
  readonly keepsLayers = signal(false);
  /** By an output's position: whether the user has asked for its classes, or for its values. */
  readonly ranks = signal<Record<number, boolean>>({});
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
  source.note = runNote(inputs);
  const script = runScript(source, model, inputs, specs.slice(inputs.length), false);
  source.script = { steps: script.steps, tensors: [...script.inputs, ...script.tensors] };

  // The layers of an earlier run would pass for this one's.
  if (layers) setResults(layersGroupId(model), `Layers of ${model.title}`, layers.contents);
  else closeGroup(layersGroupId(model));
  const groupId = runGroupId(model);
  const added = setResults(groupId, `Run of ${model.title}`, contents);
  const listed = await Promise.all(
    added.slice(inputs.length).map(async (item, position) => {
      const vector: Vector | null = await py.describe_vector(
        model.source.id,
        position,
        refOf(item),
      );
      return { item, vector };
    }),
  );
  // Classes are on show already, so the viewer is better spent on what the model was given.
  const shown = listed.find(({ vector }) => !vector?.areScores)?.item ?? added[0];
  const isWatching = [groupId, layersGroupId(model)].includes(selectedGroup.value?.id ?? "");
  if (shown && !isWatching) selectedId.value = shown.id;
  return { inputs, milliseconds, outputs: listed };
}
