// This folder holds every use of a private name of Pyodide or Emscripten.
import type { PyodideAPI } from "pyodide";

export interface EmscriptenModule {
  HEAPU8: Uint8Array;
  FS: PyodideAPI["FS"];
  wasmTable: WebAssembly.Table;
  growMemory(size: number): void;
  loadDynamicLibrary(path: string, flags: { global: boolean; nodelete: boolean }): void;
  _PyGC_Disable(): void;
  noInitialRun?: boolean;
  onRuntimeInitialized?: () => void;
}

export interface FileNode {
  usedBytes: number;
}

export interface FileSystem {
  create(path: string): FileNode;
  lookupPath(path: string): { node: FileNode };
}

export interface Internals {
  _module: EmscriptenModule;
  _api: {
    on_fatal?: (error: Error) => void;
    scheduleCallback(callback: () => unknown, delay: number): void;
  };
}
