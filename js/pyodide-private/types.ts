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
  _malloc(size: number): number;
  _free(address: number): void;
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
  node_ops: {
    mknod(parent: FileNode, name: string, mode: number, device: number): FileNode;
    getattr(node: FileNode): { size: number };
    setattr: SetAttributes<FileNode>;
  };
  stream_ops: StreamOps;
}

export type SetAttributes<Target> = (target: Target, attributes: { size?: number }) => void;

export interface FileStream {
  node: FileNode;
  stream_ops: StreamOps;
}

/** Moves `length` bytes between `buffer` at `offset` and the file at `position`. */
type Transfer = (
  stream: FileStream,
  buffer: Uint8Array,
  offset: number,
  length: number,
  position: number,
) => number;

export interface StreamOps {
  read: Transfer;
  write: Transfer;
  mmap(stream: FileStream, length: number, position: number, ...flags: number[]): object;
  getattr?(stream: FileStream): { size: number };
  setattr?: SetAttributes<FileStream>;
}

export interface FileSystem {
  root: FileNode;
  ErrnoError: new (errno: number) => unknown;
  streams: (FileStream | null)[];
  getStreamChecked(fd: number): FileStream;
  dupStream(stream: FileStream): FileStream;
  close(stream: FileStream): void;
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
