// Fetches and starts the package's own engine. Each step is done once, or again if it failed.
import { downloadWasm, importScript } from "../assets/download.js";
import type { Asset, Manifest } from "../assets/locate.js";
import type * as Script from "./script.js";
import type { Engine } from "./types.js";

export type EngineFiles = Manifest<"engine" | "engineWasm">;

const started = new Map<string, Promise<unknown>>();

function once<Result>(key: string, start: () => Promise<Result>): Promise<Result> {
  if (!started.has(key)) {
    const result = start();
    result.catch(() => started.delete(key));
    started.set(key, result);
  }
  return started.get(key) as Promise<Result>;
}

/** The engine's script, in the form that `get` gives, and its binary. */
export function fetchEngine<Form>(
  files: EngineFiles,
  form: string,
  get: (script: Asset) => Promise<Form>,
) {
  return once(`${form} ${files.engine.url}`, () =>
    Promise.all([get(files.engine), downloadWasm(files.engineWasm, { coarse: true })]),
  );
}

function instance(files: EngineFiles, threads: number) {
  return once(`${threads} ${files.engine.url}`, async () => {
    const [script, binary] = await fetchEngine(files, "module", importScript<typeof Script>);
    return [script, await script.instantiate(binary, threads)] as const;
  });
}

export async function engineOnThisThread(files: EngineFiles, threads: number): Promise<Engine> {
  const [script, ort] = await instance(files, threads);
  return script.ownEngine(ort);
}

/** For `import onnxruntime`. `heap` gives Python's memory. */
export async function engineForPython(files: EngineFiles, heap: () => Uint8Array): Promise<object> {
  if (!files.engine) {
    throw new Error("this app was built without ONNX Runtime, since none of its code imports it");
  }
  const [script, ort] = await instance(files, 1);
  return new script.PythonSessions(ort, heap);
}
