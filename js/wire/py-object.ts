import { classOf, describe } from "../describe.js";
import { disposeWith } from "../disposal.js";
import type { Handle } from "./handle.js";
import { type Loop, makeIterable } from "./iteration.js";
import type { PyFunction, PyObject } from "./py-types.js";

export type { PyObject, PyValue } from "./py-types.js";

/** What JavaScript can do with a Python object. */
export interface Abilities {
  methods: string[];
  callable: boolean;
  loops: Loop[];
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
  { methods: names, callable, loops }: Abilities,
): PyObject {
  const { session } = handle;
  const object = callable ? bind(handle, null) : {};
  const define = (name: string, value: unknown, enumerable: boolean) =>
    Object.defineProperty(object, name, { value, enumerable, configurable: true });
  // With a `then`, awaiting the object would call it.
  for (const name of names.filter((name) => name !== "then")) {
    const method = bind(handle, name);
    methods.set(method, [handle, name]);
    define(name, method, true);
  }
  define("$get", (name: string) => session.service("get_attribute", object, name), false);
  define(
    "$set",
    (name: string, value: unknown) => session.service("set_attribute", object, name, value),
    false,
  );
  define("$dispose", () => handle.release(), false);
  makeIterable(object, session, loops);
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
  call.withKeywords = (...args: unknown[]) => {
    const keywords = args.pop();
    if (classOf(keywords) !== "Object") {
      throw new TypeError(`withKeywords: expected an object last, got ${describe(keywords)}`);
    }
    return run(args, keywords as object);
  };
  return call;
}

function bind(handle: Handle, name: string | null): PyFunction {
  return pyFunction((args, keywords) => handle.session.call(handle, name, args, keywords));
}
