import type { Bytes } from "../tensor/bytes.js";
import { type Context, checkContext } from "./context.js";
import { engineFor } from "./engine.js";
import { answer, Code, coded } from "./faults.js";
import { LoadedModel } from "./model.js";
import { recall, remember } from "./recent.js";
import { settings } from "./settings.js";
import { bytesOfBuffer, bytesOfDescriptor, bytesOfFile } from "./sources.js";
import { type Plan, Translator } from "./translator.js";
import type { Callback, Model } from "./types.js";

interface Loader<Source> {
  (model: Source, callback: Callback<Model>): void;
  (model: Source, context: Context, callback: Callback<Model>): void;
  (model: Source, context?: Context): Promise<Model>;
}

/** Loads the model at a URL, or in Node at a path. */
export const loadModelFromFile = loader(bytesOfFile, Code.BUILD_FROM_PATH);
/** Copies the bytes before it returns. */
export const loadModelFromBuffer: Loader<Bytes> = loader(bytesOfBuffer, Code.BUILD_FROM_BUFFER);
/** In Node. The descriptor stays open. */
export const loadModelFromFd = loader(bytesOfDescriptor, Code.BUILD_FROM_FD);

function loader<Source>(
  read: (source: Source) => Uint8Array | Promise<Uint8Array>,
  failure: number,
): Loader<Source> {
  const load = (source: Source, second?: Context | Callback<Model>, third?: Callback<Model>) => {
    const [context, callback] = typeof second === "function" ? [{}, second] : [second, third];
    return answer(callback, () => {
      checkContext(context);
      return build(read(source)).catch((cause) => {
        const name = typeof source === "string" ? `"${source}"` : "the model";
        throw coded(failure, `cannot load ${name}`, cause);
      });
    });
  };
  return load as Loader<Source>;
}

async function build(reading: Uint8Array | Promise<Uint8Array>): Promise<Model> {
  const translator = new Translator(settings.assets);
  const starting = Promise.all([engineFor(settings), translator.start()]);
  // The model's own fault comes first.
  starting.catch(() => {});
  const file = await reading;
  const [engine] = await starting;
  const plan = recall(file) ?? ((await translator.translate(file)) as Plan);
  await engine.prepare(plan);
  remember(plan);
  return new LoadedModel(engine, translator, plan);
}
