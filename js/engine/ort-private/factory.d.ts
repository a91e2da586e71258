declare module "onnxruntime-web/ort-wasm-simd-threaded.mjs" {
  export default function createModule(settings: {
    numThreads: number;
    instantiateWasm(
      imports: WebAssembly.Imports,
      done: (instance: WebAssembly.Instance, binary: WebAssembly.Module) => void,
    ): void;
  }): Promise<import("./module.js").OrtModule>;
}
