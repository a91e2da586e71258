// This folder holds every use of a private name of Pyodide or Emscripten.
import type { PyodideAPI } from "pyodide";

export interface EmscriptenModule {
  HEAPU8: Uint8Array;
  FS: PyodideAPI["FS"];
  wasmTable: WebAssembly.Table;
  growMemory(size: number): void;
  loadWebAssemblyModule(compiled: WebAssembly.Module, flags: object, path: string): object;
  preloadedWasm: Record<string, object>;
  loadDynamicLibrary(path: string, flags: { global: boolean; nodelete: boolean }): void;
  _PyGC_Disable(): void;
  noInitialRun?: boolean;
  onRuntimeInitialized?: () => void;
  // Ours, from lifetime.ts.
  lifetime: AbortController;
  listenForMessages(listener: (event: MessageEvent) => void, capture: boolean): void;
  newMessageChannel(): MessageChannel;
}

export interface FileNode {
  usedBytes: number;
  contents: Uint8Array | Record<string, FileNode>;
  node_ops: { mknod(parent: FileNode, name: string, mode: number, device: number): FileNode };
}

export interface FileSystem {
  root: FileNode;
  ErrnoError: new (errno: number) => unknown;
  mkdir(path: string): FileNode;
  lookupPath(path: string): { node: FileNode };
}

export interface Internals {
  _module: EmscriptenModule;
  _api: {
    on_fatal?: (error: Error) => void;
    loadDynlib(path: string): Promise<void>;
    scheduleCallback(callback: () => unknown, delay: number): void;
  };
}
