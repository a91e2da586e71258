// What an app calls in place of a module that may not have been imported yet.
import { checkKeys } from "../describe.js";
import { DISPOSE } from "../disposal.js";
import { type PyObject, pyFunction } from "../wire/py-object.js";
import type { BuiltModule, Waiter } from "./built-module.js";
import { HeldArguments } from "./held-arguments.js";

interface CallOptions {
  signal?: AbortSignal;
  latest?: boolean;
}

// What promises, frameworks and consoles look for on any object.
const NOT_A_FUNCTION = /^([_$@]|(then|toJSON|prototype|asymmetricMatch|nodeType)$)/;

/** `options` are those of `$with`. */
export function standIn(built: BuiltModule, options?: CallOptions): PyObject {
  const views = new WeakMap<PyObject, PyObject>();
  /** With `latest`, the one that the next call of its name replaces. */
  const replaceable = new Map<string, Waiter>();

  function callNow(module: PyObject, name: string, args: unknown[], keywords?: object): unknown {
    if (!views.has(module)) views.set(module, options ? module.$with(options) : module);
    const method = views.get(module)?.[name];
    if (method) return keywords ? method.withKeywords(...args, keywords) : method(...args);
    const message = `${built.description.name} has no public function or class "${name}"`;
    return Promise.reject(new TypeError(message));
  }

  function callLater(name: string, args: unknown[], keywords?: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const { signal, latest } = options ?? {};
      signal?.throwIfAborted();
      const held = new HeldArguments([args, keywords]);
      const abort = () => waiter.fail(signal?.reason);
      const leave = () => {
        built.waiting.delete(waiter);
        if (replaceable.get(name) === waiter) replaceable.delete(name);
        signal?.removeEventListener("abort", abort);
        held.release();
      };
      const waiter: Waiter = {
        run(module) {
          const call = async () => callNow(module, name, ...(held.take() as [unknown[], object]));
          resolve(call());
          leave();
        },
        fail(error) {
          reject(error);
          leave();
        },
      };
      replaceable.get(name)?.fail(new DOMException("a newer call took its place", "AbortError"));
      if (latest && !name.startsWith("$")) replaceable.set(name, waiter);
      signal?.addEventListener("abort", abort);
      built.waiting.add(waiter);
      // The waiters hear of a failure.
      built.start().catch(() => {});
    });
  }

  const method = (name: string) =>
    pyFunction((args, keywords) => {
      const module = built.imported;
      return module ? callNow(module, name, args, keywords) : callLater(name, args, keywords);
    });
  const members: Record<string | symbol, unknown> = {
    $get: method("$get"),
    $set: method("$set"),
    $with(more: CallOptions) {
      checkKeys(more, ["signal", "latest"], "$with");
      return standIn(built, { ...options, ...more });
    },
    $dispose: () => built.dispose(),
    [DISPOSE]: () => built.dispose(),
    // The tag keeps frameworks such as Vue from wrapping the object in a proxy.
    [Symbol.toStringTag]: "PyObject",
  };
  return new Proxy({} as PyObject, {
    get(plain, name) {
      if (name in members) return members[name];
      if (typeof name === "symbol" || NOT_A_FUNCTION.test(name)) return plain[name as string];
      members[name] = method(name);
      return members[name];
    },
  });
}
