import { hostFor } from "../models/hosts.js";
import type { Bytes } from "../tensor/bytes.js";
import { type Context, checkContext } from "./context.js";
import { answer, Code, coded } from "./faults.js";
import { LoadedModel } from "./model.js";
import { settings } from "./settings.js";
import { BUFFER, DESCRIPTOR, FILE, type SourceKind } from "./sources.js";
import type { Callback, Model } from "./types.js";

/** Loads a model, in upstream's three forms. */
export interface Loader<Source> {
  /** Throws at once for a bad argument, or a source that is plainly no model. */
  (model: Source, callback: Callback<Model>): void;
  /** Throws at once for a bad argument, or a source that is plainly no model. */
  (model: Source, context: Context, callback: Callback<Model>): void;
  /** Rejects for every fault. */
  (model: Source, context?: Context): Promise<Model>;
}

/** Loads the model at a URL, or in Node at a path. */
export const loadModelFromFile: Loader<string | URL> = loader(FILE, Code.BUILD_FROM_PATH);
/** Loads the model in a buffer. It copies the bytes before it returns. */
export const loadModelFromBuffer: Loader<Bytes> = loader(BUFFER, Code.BUILD_FROM_BUFFER);
/** Loads the model in an open file, in Node. The descriptor stays open. */
export const loadModelFromFd: Loader<number> = loader(DESCRIPTOR, Code.BUILD_FROM_FD);

function loader<Source>(kind: SourceKind<Source>, failure: number): Loader<Source> {
  const load = (source: Source, second?: Context | Callback<Model>, third?: Callback<Model>) => {
    const [context, callback] = typeof second === "function" ? [{}, second] : [second, third];
    const fail = (cause: unknown): never => {
      const name = typeof source === "string" ? `"${source}"` : "the model";
      throw coded(failure, `cannot load ${name}`, cause, context?.signal);
    };
    return answer(callback, () => {
      checkContext(context);
      kind.check(source);
      try {
        // A promise can wait for Python, which says more about what is wrong.
        if (callback) kind.glance(source);
      } catch (cause) {
        fail(cause);
      }
      const { cpu, signal } = context ?? {};
      const host = hostFor(settings, cpu?.threadNum);
      const reading = kind.read(source, (bytes) => host.keep(bytes));
      return host.load(reading, signal).then((plan) => new LoadedModel(host, plan, signal), fail);
    });
  };
  return load as Loader<Source>;
}
