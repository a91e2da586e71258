// Python's iterables in JavaScript's loops; py_src/mstensor/bridge/iteration.py is the other side.
import { DisposedError } from "../errors.js";
import type { Caller } from "./handle.js";
import type { PyObject } from "./py-types.js";

/** Which of Python's loops take an object. */
export type Loop = "for" | "async for";

export function makeIterable(object: object, session: Caller, loops: readonly Loop[]): void {
  if (loops.length === 0) return;
  const start = (service: string) => session.service(`bridge.iteration.${service}`, object);
  const iterator = () => {
    if (loops.includes("for") && !session.channel.remote) return items(start("Loop") as PyObject);
    // With no iterator at all, Array.from would silently give an empty array.
    throw new TypeError(
      `${session.channel.remote ? "a worker's" : "this"} Python iterable gives its items later; ` +
        "use `for await`, or Array.fromAsync",
    );
  };
  const asyncIterator = () =>
    laterItems(() => start(loops.includes("async for") ? "AsyncLoop" : "Loop"));
  Object.defineProperty(object, Symbol.iterator, { value: iterator });
  Object.defineProperty(object, Symbol.asyncIterator, { value: asyncIterator });
}

function* items(loop: PyObject): Generator<unknown, void> {
  let wasLeft = false;
  try {
    for (let step = loop.step(); step.length; step = loop.step()) {
      wasLeft = true;
      yield step[0];
      wasLeft = false;
    }
  } finally {
    try {
      if (wasLeft) loop.close();
    } catch (error) {
      unlessGone(error);
    } finally {
      loop.$dispose();
    }
  }
}

async function* laterItems(start: () => unknown): AsyncGenerator<unknown, void> {
  const loop = (await start()) as PyObject;
  let wasLeft = false;
  try {
    for (let step = await loop.step(); step.length; step = await loop.step()) {
      wasLeft = true;
      yield step[0];
      wasLeft = false;
    }
  } finally {
    try {
      if (wasLeft) await loop.close();
    } catch (error) {
      unlessGone(error);
    } finally {
      loop.$dispose();
    }
  }
}

/** A generator that went with its runtime needs no closing. */
function unlessGone(error: unknown): void {
  if (!(error instanceof DisposedError)) throw error;
}
