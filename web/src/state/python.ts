import type { Progress, PyObject } from "mstensor";
import { spawn, type WorkerRuntime } from "mstensor/worker";
import { messageOf, type Report } from "./activity.js";
import type { Source } from "./types.js";

export class StartError extends Error {}

/** Python in a worker, with a copy of the sources that it has been asked about. */
class PythonWorker {
  #started: Promise<{ runtime: WorkerRuntime; py: PyObject }> | undefined;
  readonly #holding = new Map<Source, Promise<void>>();

  /** A start that failed is tried again by the next call. */
  start(onProgress?: (progress: Progress) => void) {
    this.#started ??= spawn({ files: PYTHON_FILES, onProgress })
      .then(async (runtime) => ({ runtime, py: await runtime.import("workbench") }))
      .catch((error) => {
        this.#started = undefined;
        throw new StartError(messageOf(error), { cause: error });
      });
    return this.#started;
  }

  /** A restart that fails is tried again, and reported, by the next call. */
  restart(): void {
    this.#started?.then(({ runtime }) => runtime.cancel()).catch(() => {});
  }

  /** The workbench's Python module, once it holds these sources: a restart loses them. */
  async holding(sources: Iterable<Source>, report?: Report): Promise<PyObject> {
    const { py } = await this.start();
    for (const source of new Set(sources)) {
      if (!this.#holding.has(source)) {
        const sent = send(py, source, report).finally(() => this.#holding.delete(source));
        this.#holding.set(source, sent);
      }
      await this.#holding.get(source);
    }
    return py;
  }

  async release(source: Source): Promise<void> {
    await this.#holding.get(source)?.catch(() => {});
    await (await this.#started)?.py.close_source(source.id);
  }
}

async function send(py: PyObject, source: Source, report?: Report): Promise<void> {
  const { id, filename, blob, hints } = source;
  if (await py.is_open(id)) return;
  if (source.closed) throw new Error(`${filename} was closed`);
  const readPiece = (start: number, end: number) => {
    report?.(end < blob.size ? start / blob.size : undefined);
    return blob.slice(start, end).arrayBuffer();
  };
  await py.open_source(id, filename, blob.size, readPiece, hints);
}

/** Opens, measures and saves. The user's code never runs in it, so it is never stopped. */
export const inspector = new PythonWorker();
/** Runs the user's code, and is restarted after each run. */
export const scratchpad = new PythonWorker();

export function release(source: Source): void {
  source.closed = true;
  // A worker that restarts meanwhile has let the source go too.
  for (const worker of [inspector, scratchpad]) worker.release(source).catch(() => {});
}

/** Gathers the bytes that a Python function sends piece by piece. */
export async function collect<T>(
  call: (writePiece: (piece: ArrayBuffer) => void) => Promise<T>,
): Promise<{ blob: Blob; reply: T }> {
  const pieces: Blob[] = [];
  const reply = await call((piece) => void pieces.push(new Blob([piece])));
  return { blob: new Blob(pieces), reply };
}
