// What the modules that `mstensor build` writes are made of. It names no file of the runtime but
// the worker's script, so that a bundler ships only those that such a module names.
import { BuiltModule, configure } from "./app/built-module.js";
import type { Description } from "./app/description.js";
import type { AppOptions } from "./app/options.js";
import { standIn } from "./app/stand-in.js";
import type { WorkerRuntime } from "./runtime/types.js";
import type { PyModule, PyObject } from "./wire/py-types.js";

export type { AppOptions };

/** The default export of a built module whose interface is `T`. */
export type AppModule<T> = PyModule<T, true>;

/** Starts the app's worker, if need be, and imports the module in it. */
export type Start = (options?: AppOptions) => Promise<WorkerRuntime>;

/** Gives the app's worker its options, without starting it. */
export type Configure = (options: AppOptions) => void;

/**
 * The exports of a built module; only such a module calls this. A development server gives the same
 * `kept` object to each version of one module.
 */
export function defineModule(
  description: object,
  kept?: object,
): [module: PyObject, start: Start, configure: Configure] {
  const data: { built?: BuiltModule; module?: PyObject } = kept ?? {};
  const built = data.built ?? new BuiltModule(description as Description, !!kept);
  built.description = description as Description;
  data.built = built;
  data.module ??= standIn(built);
  const start: Start = async (options = {}) => {
    configure(options, "start");
    return built.start();
  };
  return [data.module, start, (options) => configure(options)];
}
