import type { PyodideAPI } from "pyodide";

interface SignalClock {
  HEAP32: Int32Array;
  __Py_emscripten_signal_clock: number | WebAssembly.Global;
}

/**
 * Python reads its interrupt buffer after a number of loop turns and calls: usually 50, however
 * long they take. This gives a function with which that read can set the next number.
 */
export function signalClock(pyodide: PyodideAPI): (turns: number) => void {
  const module = (pyodide as unknown as { _module: SignalClock })._module;
  const index = Number(module.__Py_emscripten_signal_clock.valueOf()) >>> 2;
  return (turns) => {
    module.HEAP32[index] = turns;
  };
}
