import { checkKeys, classOf, describe } from "../describe.js";
import { disposeWith } from "../disposal.js";
import type { CallSettings, Handle } from "./handle.js";
import { type Loop, makeIterable } from "./iteration.js";
import type { CallOptions, PyFunction, PyObject, PyValue } from "./py-types.js";
import { tick } from "./queue.js";

export type { PyObject, PyValue } from "./py-types.js";

/** What JavaScript can do with a Python object. */
export interface Abilities {
  methods: string[];
  callable: boolean;
  loops: Loop[];
  generator: boolean;
}

const handles = new WeakMap<object, Handle>();
const methods = new WeakMap<object, [Handle, string]>();

export function handleOf(value: object): Handle | undefined {
  return handles.get(value);
}

/** The object and name behind a PyObject's method, so that Python gets its own function back. */
export function methodOf(value: object): [Handle, string] | undefined {
  return methods.get(value);
}

export function createPyObject(
  handle: Handle,
  abilities: Abilities,
  settings?: CallSettings,
): PyObject {
  const { methods: names, callable, loops } = abilities;
  const { session } = handle;
  const signal = settings?.signal;
  const object = callable ? bind(handle, null, settings) : {};
  const define = (name: string, value: unknown, enumerable: boolean) =>
    Object.defineProperty(object, name, { value, enumerable, configurable: true });
  // With a `then`, awaiting the object would call it.
  for (const name of names.filter((name) => name !== "then")) {
    const method = bind(handle, name, settings);
    methods.set(method, [handle, name]);
    define(name, method, true);
  }
  const own = {
    $get: (name: string) =>
      session.call(null, "get_attribute", [object, name], undefined, { signal }),
    $set: (name: string, value: unknown) => session.setAttribute(object, name, value, settings),
    $with: (options: CallOptions) => createPyObject(handle, abilities, merged(settings, options)),
    $dispose: () => handle.release(),
  };
  for (const [name, method] of Object.entries(own)) define(name, method, false);
  makeIterable(object, session, loops, signal);
  return standFor(object, handle, "PyObject") as PyObject;
}

/** Makes `object` cross to Python as the handle's value, and dispose of it. */
export function standFor<T extends object>(object: T, handle: Handle, tag: string): T & Disposable {
  handles.set(object, handle);
  // The tag keeps frameworks such as Vue from wrapping the object in a proxy.
  Object.defineProperty(object, Symbol.toStringTag, { value: tag });
  return disposeWith(object, () => handle.release());
}

export function pyFunction(run: (args: unknown[], keywords?: object) => unknown): PyFunction {
  // Not an arrow, so that `new py.Thing()` works as well as `py.Thing()`.
  function python(...args: unknown[]) {
    return run(args);
  }
  // Bound, it has no `prototype` that a Python method of that name would clash with.
  const call = python.bind(undefined) as PyFunction;
  call.withKeywords = (...args: unknown[]): PyValue => {
    const keywords = args.pop();
    if (classOf(keywords) !== "Object") {
      throw new TypeError(`withKeywords: expected an object last, got ${describe(keywords)}`);
    }
    return run(args, keywords as object);
  };
  return call;
}

function bind(handle: Handle, name: string | null, settings?: CallSettings): PyFunction {
  return pyFunction((args, keywords) =>
    handle.session.call(handle, name, args, keywords, settings),
  );
}

function merged(settings: CallSettings | undefined, options: CallOptions): CallSettings {
  checkKeys(options, ["signal", "latest"], "$with");
  const { signal = settings?.signal, latest = !!settings?.stream } = options;
  if (signal !== undefined && classOf(signal) !== "AbortSignal") {
    throw new TypeError(`$with: expected signal to be an AbortSignal, got ${describe(signal)}`);
  }
  if (typeof latest !== "boolean") {
    throw new TypeError(`$with: expected latest to be a boolean, got ${describe(latest)}`);
  }
  return { signal, stream: latest ? (settings?.stream ?? tick()) : undefined };
}
