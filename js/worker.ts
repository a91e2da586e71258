export { spawn } from "./runtime/spawn.js";
export type { SpawnOptions, WorkerRuntime } from "./runtime/types.js";
