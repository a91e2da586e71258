import type { PyodideAPI } from "pyodide";
import type { PyCallable } from "pyodide/ffi";

interface StackSwitching {
  jspiSupported: boolean;
  validSuspender: { value: boolean };
  /** Finds room on the C stack, beside the calls that are suspended. */
  enterTask(): void;
  promisingApply(
    callable: number,
    args: unknown[],
    count: number,
    keywords: string[],
    keywordCount: number,
    exception: number,
  ): Promise<unknown>;
  PyProxy_getPtr(proxy: PyCallable): number;
  _malloc(size: number): number;
  _free(address: number): void;
  _Py_IncRef(object: number): void;
  _Py_DecRef(object: number): void;
  API: { fatal_error(error: unknown): never };
}

/**
 * Runs `callable` at once, on a stack that `run_sync` can suspend where the engine has JSPI.
 * Pyodide's own `callPromising` first waits for a task, which would let later calls overtake.
 * `callable` must not raise, and no Python may be running beneath.
 */
export function callSuspendable(pyodide: PyodideAPI, callable: PyCallable): void {
  const module = (pyodide as unknown as { _module: StackSwitching })._module;
  if (!module.jspiSupported) {
    callable();
    return;
  }
  const object = module.PyProxy_getPtr(callable);
  const exception = module._malloc(4);
  const wasValid = module.validSuspender.value;
  module._Py_IncRef(object);
  module.enterTask();
  module
    .promisingApply(object, [], 0, [], 0, exception)
    .then(() => {
      module._free(exception);
      module._Py_DecRef(object);
    })
    .catch((error) => module.API.fatal_error(error))
    // That throws, after it has told those who listen for a fatal error.
    .catch(() => {})
    .finally(() => {
      module.validSuspender.value = wasValid;
    });
  module.validSuspender.value = wasValid;
}
