// The JavaScript side of py_src/mstensor/bundling/builder.py.
import runtimeFiles from "mstensor:runtime-files";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { PythonError } from "../errors.js";
import type { Runtime } from "../runtime/types.js";
import type { PyObject } from "../wire/py-object.js";
import { commandRuntime, inDist } from "./command-runtime.js";

/** Its message is finished, for the user. */
export class BuildError extends Error {
  override name = "BuildError";
}

/** What Python has settled about a module. Its images are written. */
export interface Plan {
  description: { name: string; packages: Record<string, string>; modules: object };
  images: { path: string; size: number }[];
  /** The starts of the names of the optional files that it needs. */
  optional: string[];
  types: string;
  /** For people to read. */
  data: string[];
}

/** Keeps one Python, so that each build after the first is quick. Paths are absolute. */
export class Builder {
  readonly #rt: Runtime;
  readonly #python: PyObject;

  static async start(log: (message: string) => void): Promise<Builder> {
    const { rt, py, mount } = await commandRuntime("from mstensor.bundling.builder import Builder");
    const { env, platform } = process;
    const caches = env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(homedir(), ".cache");
    const cache = resolve(caches, "mstensor");
    const download = (requests: object[], variables: object) => {
      const output = execFileSync(process.execPath, [inDist("download.js")], {
        cwd: cache,
        env: { NODE_USE_ENV_PROXY: "1", ...variables, ...env },
        input: JSON.stringify(requests),
        stdio: "pipe",
      });
      return JSON.parse(`${output}`);
    };
    const { modules } = JSON.parse(`${gunzipSync(readFileSync(inDist(runtimeFiles.index.path)))}`);
    const places = { cache, home: homedir(), cwd: process.cwd() };
    const node = { ...places, environ: { ...env }, platform, modules, mount, download, log };
    return new Builder(rt, py.Builder(node));
  }

  private constructor(rt: Runtime, python: PyObject) {
    this.#rt = rt;
    this.#python = python;
  }

  plan(source: string, out: string): Plan {
    return explained(() => this.#python.build(source, out));
  }

  types(source: string): string {
    return explained(() => this.#python.typings(source));
  }

  packages(source: string): { name: string; version: string; image: ArrayBuffer }[] {
    return explained(() => this.#python.packages(source));
  }

  /** The files that the last `plan` read, even if it failed. */
  inputs(source: string): string[] {
    return this.#python.inputs(source).map((path: string) => resolve(source, path));
  }

  close(): void {
    this.#rt.dispose();
  }
}

function explained<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const isUsers = error instanceof PythonError && error.type === "BuildError";
    throw isUsers ? new BuildError(error.message) : error;
  }
}
