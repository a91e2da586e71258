// Runs that keep every intermediate tensor, and two of them compared.
import { type Report, withProgress } from "./activity.js";
import { runModel } from "./engine.js";
import { feedAll, runNote } from "./feeding.js";
import { collect, inspector, release } from "./python.js";
import { runScript } from "./scripts.js";
import type { FedInput, Feed, Item, ModelGroup, Source, Spec } from "./types.js";
import { readSource, setResults } from "./workspace.js";

/** From layers.py. `error` is cut off at 1. */
export interface Match {
  first: number;
  second: number;
  cells: string[];
  cosine: number | null;
  error: number;
}

export interface LayerComparison {
  headings: string[];
  matches: Match[];
  suspect: number | null;
  leastAlike: number | null;
  summary: string;
  /** The open tensors that went in. */
  given: Item[];
  layers: [Item[], Item[]];
}

/** The ids of the groups that hold the layers of models A and B. */
export const COMPARED_LAYERS = ["layers-a", "layers-b"] as const;

// Kept, so that the engine loads each once.
const exposedModels = new WeakMap<Source, Blob>();

export async function traceLayers(
  model: ModelGroup,
  inputs: FedInput[],
  stop: AbortSignal,
  report: Report,
) {
  const { id } = model.source;
  const py = await inspector.holding([model.source]);
  const exposed =
    exposedModels.get(model.source) ??
    (await collect((writePiece) => py.expose_model(id, writePiece))).blob;
  exposedModels.set(model.source, exposed);
  const tensors = inputs.map(({ tensor }) => tensor);
  const { outputs } = await runModel(exposed, tensors, stop);
  const { blob, reply } = await collect<{ specs: Spec[]; operators: number[] }>((writePiece) =>
    py.pack_layers(id, outputs, writePiece),
  );
  const contents = await readSource(blob, "layers", {}, report, stop);
  const script = runScript(contents.source, model, inputs, reply.specs, true);
  contents.source.script = script;
  contents.source.note = runNote(inputs);
  contents.tensors = contents.tensors.map((row) => ({
    ...row,
    operator: model.graph.operators[reply.operators[row.index] as number],
  }));
  return { contents, script };
}

/** The second model gets what the first was given, in its own layout and dtype. */
export function compareLayers(
  first: ModelGroup,
  second: ModelGroup,
  feeds: (Feed | undefined)[],
  stop: AbortSignal,
): Promise<LayerComparison> {
  const work = async (report: Report) => {
    const py = await inspector.holding([first.source, second.source]);
    const positions: number[] = await py.shared_inputs(first.source.id, second.source.id);
    const inputs = await feedAll(first, feeds);
    const a = await traceLayers(first, inputs, stop, report);
    const made = [a.contents.source];
    try {
      const same = positions.map(async (from, position): Promise<FedInput> => {
        const { tensor, title } = inputs[from] as FedInput;
        const given = { steps: a.script.steps, tensors: a.script.inputs.slice(from, from + 1) };
        return { ...(await py.given_input(second.source.id, position, tensor)), title, given };
      });
      const b = await traceLayers(second, await Promise.all(same), stop, report);
      made.push(b.contents.source);
      const found = await py.compare_runs(
        [first.source.id, a.contents.source.id],
        [second.source.id, b.contents.source.id],
      );
      stop.throwIfAborted();
      const layersOfB = setResults(COMPARED_LAYERS[1], `B: layers of ${second.title}`, b.contents);
      const layersOfA = setResults(COMPARED_LAYERS[0], `A: layers of ${first.title}`, a.contents);
      const given = feeds.flatMap((feed) => (feed?.from === "tensor" ? feed.item : []));
      return { ...found, given, layers: [layersOfA, layersOfB] };
    } catch (error) {
      made.forEach(release);
      throw error;
    }
  };
  return withProgress("Comparing layers", work, stop);
}
