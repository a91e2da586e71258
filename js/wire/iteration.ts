// Python's iterables in JavaScript's loops; py_src/mstensor/bridge/iteration.py is the other side.
import { DisposedError } from "../errors.js";
import type { Caller } from "./handle.js";
import type { PyObject, PyValue } from "./py-types.js";

/** Which of Python's loops take an object. */
export type Loop = "for" | "async for";

export function makeIterable(
  object: object,
  session: Caller,
  loops: readonly Loop[],
  signal?: AbortSignal,
): void {
  if (loops.length === 0) return;
  const start = (service: string) => session.service(`bridge.iteration.${service}`, object);
  const iterator = () => {
    if (loops.includes("for") && !session.channel.remote)
      return items(start("Loop") as PyObject, signal);
    // With no iterator at all, Array.from would silently give an empty array.
    throw new TypeError(
      `${session.channel.remote ? "a worker's" : "this"} Python iterable gives its items later; ` +
        "use `for await`, or Array.fromAsync",
    );
  };
  const asyncIterator = () =>
    laterItems(() => start(loops.includes("async for") ? "AsyncLoop" : "Loop"), signal);
  Object.defineProperty(object, Symbol.iterator, { value: iterator });
  Object.defineProperty(object, Symbol.asyncIterator, { value: asyncIterator });
}

function* items(loop: PyObject, signal?: AbortSignal): Generator<unknown, void> {
  const next = stepOf(loop, signal);
  let wasLeft = false;
  try {
    for (let step = next(); step.length; step = next()) {
      wasLeft = true;
      yield step[0];
      wasLeft = false;
    }
  } finally {
    try {
      if (wasLeft || signal?.aborted) loop.close();
    } catch (error) {
      unlessGone(error);
    } finally {
      loop.$dispose();
    }
  }
}

async function* laterItems(
  start: () => unknown,
  signal?: AbortSignal,
): AsyncGenerator<unknown, void> {
  const loop = (await start()) as PyObject;
  const next = stepOf(loop, signal);
  let wasLeft = false;
  try {
    for (let step = await next(); step.length; step = await next()) {
      wasLeft = true;
      yield step[0];
      wasLeft = false;
    }
  } finally {
    try {
      if (wasLeft) await loop.close();
      // A step that does not stop must not hold up the rejection.
      else if (signal?.aborted) Promise.resolve(loop.close()).catch(() => {});
    } catch (error) {
      unlessGone(error);
    } finally {
      loop.$dispose();
    }
  }
}

function stepOf(loop: PyObject, signal: AbortSignal | undefined): () => PyValue {
  return (signal ? loop.$with({ signal }) : loop).step;
}

/** A generator that went with its runtime needs no closing. */
function unlessGone(error: unknown): void {
  if (!(error instanceof DisposedError)) throw error;
}
