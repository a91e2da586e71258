export type { SpawnOptions } from "./runtime/options.js";
export { spawn } from "./runtime/spawn.js";
export type { WorkerRuntime } from "./runtime/types.js";
