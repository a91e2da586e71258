// What an app calls in place of a module that may not have been imported yet.
import { checkKeys } from "../describe.js";
import { DISPOSE } from "../disposal.js";
import { type PyObject, pyFunction } from "../wire/py-object.js";
import type { CallOptions } from "../wire/py-types.js";
import { tick } from "../wire/queue.js";
import type { BuiltModule, Waiter } from "./built-module.js";
import { HeldArguments } from "./held-arguments.js";

// What promises, frameworks and consoles look for on any object.
const NOT_A_FUNCTION = /^([_$@]|(then|toJSON|prototype|asymmetricMatch|nodeType)$)/;

/** `options` are those of `$with`. */
export function standIn(built: BuiltModule, options?: CallOptions): PyObject {
  const views = new WeakMap<PyObject, PyObject>();
  const stream = tick();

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
      if (latest && !name.startsWith("$")) {
        waiter.latest = { name, stream, made: tick() };
        // As the worker's queue would, so that frames do not pile up during the start.
        for (const { latest: other, fail } of built.waiting) {
          if (other?.name !== name || (other.stream !== stream && other.made > stream)) continue;
          fail(new DOMException("a newer call took its place", "AbortError"));
        }
      }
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
