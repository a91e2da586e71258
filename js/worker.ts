export type { SpawnOptions } from "./runtime/options.js";
export type { RemoteTensorRecord } from "./runtime/record.js";
export { spawn } from "./runtime/spawn-default.js";
export type { WorkerRuntime } from "./runtime/types.js";
export type { CallOptions, InWorker } from "./wire/py-types.js";
