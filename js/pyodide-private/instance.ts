import type { PyodideAPI } from "pyodide";
import type { Internals } from "./types.js";

const LAST_TURNS_MS = 50;
// Up to this delay, Pyodide takes the next turn without a timer.
const IMMEDIATE_MS = 2;

/** The view on the whole heap. Growth detaches it; ask again then. */
export function heapOf(pyodide: PyodideAPI): Uint8Array {
  return (pyodide as unknown as Internals)._module.HEAPU8;
}

/**
 * Pyodide indexes the heap with signed pointers when it converts ASCII strings and buffers, so
 * above address 2^31 it reads other memory, without a word. This makes those indices unsigned.
 */
export function mendHighAddresses(pyodide: PyodideAPI): void {
  const module = (pyodide as unknown as Internals)._module;
  const { set, subarray } = Uint8Array.prototype;
  const mended = (heap: Uint8Array) =>
    heap.length <= 2 ** 31
      ? heap
      : Object.assign(heap, {
          set: (source: ArrayLike<number>, offset = 0) => set.call(heap, source, offset >>> 0),
          subarray: (begin = 0, end = heap.length) =>
            subarray.call(heap, begin >>> 0, end < 0 ? end >>> 0 : end),
        });
  let current = mended(module.HEAPU8);
  Object.defineProperty(module, "HEAPU8", {
    get: () => current,
    set(grown) {
      current = mended(grown);
    },
  });
}

/** Adds a listener for the fatal error, which may strike outside any call of ours. */
export function onFatalError(pyodide: PyodideAPI, listener: (error: Error) => void): void {
  const api = (pyodide as unknown as Internals)._api;
  const earlier = api.on_fatal;
  api.on_fatal = (error) => {
    listener(error);
    earlier?.(error);
  };
}

/** Keeps a task's `sys.exit` from being fatal, and a fatal error in a task from ending Node. */
export function containEventLoop(pyodide: PyodideAPI): void {
  const { scheduleCallback } = (pyodide as unknown as Internals)._api;
  const { signal } = (pyodide as unknown as Internals)._module.lifetime;
  // A cancelled sleep leaves its timer, which would keep the heap until it is due.
  const timers = new Set<ReturnType<typeof setTimeout>>();
  signal.addEventListener("abort", () => timers.forEach(clearTimeout));
  const webloop = pyodide.pyimport("pyodide.webloop");
  webloop.scheduleCallback = (callback: () => unknown, delay = 0) => {
    const turn = async () => {
      try {
        await callback();
      } catch (error) {
        // Those who wait have heard of it through `onFatalError`.
        if (!(error as { pyodide_fatal_error?: boolean }).pyodide_fatal_error) throw error;
      }
    };
    if (delay <= IMMEDIATE_MS && !signal.aborted) return scheduleCallback(turn, delay);
    const timer = setTimeout(() => {
      timers.delete(timer);
      turn();
    }, delay);
    timers.add(timer);
  };
  // The task keeps the exception, for whoever awaits it.
  const loop = webloop.asyncio.get_event_loop();
  loop._system_exit_handler = loop._keyboard_interrupt_handler = () => {};
  loop.destroy();
  webloop.destroy();
}

/** Lets the page forget a Pyodide that we started, once its cancelled tasks have had their turns. */
export function releaseFromPage(pyodide: PyodideAPI): void {
  const { lifetime } = (pyodide as unknown as Internals)._module;
  setTimeout(() => lifetime.abort(), LAST_TURNS_MS);
}

export function loadNativeModule(pyodide: PyodideAPI, path: string): Promise<void> {
  return (pyodide as unknown as Internals)._api.loadDynlib(path);
}
