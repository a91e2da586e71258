// The editor's code and its runs.
import { signal } from "@preact/signals";
import { messageOf, type Report, withProgress } from "./activity.js";
import { filesSettled } from "./opening.js";
import { collect, scratchpad } from "./python.js";
import { computingScript, type Recipe } from "./snippets.js";
import { refOf } from "./types.js";
import { addResults, items, readSource, selectedId } from "./workspace.js";

export const EXAMPLE = `# Real NumPy in this tab. Ctrl+Enter runs it.
# Each array that you name joins the list.
import numpy as np
from mstensor import ops

rgb = tensors["photo"][0] / np.float32(255)
grey = rgb @ np.float32([0.299, 0.587, 0.114])

# Compare this one with grey.
grey_int8 = ops.quantize(grey)

edges = np.sqrt(np.hypot(*np.gradient(grey)))
print(f"{(edges > 0.25).mean():.1%} is edge")
`;

const STORAGE_KEY = "mstensor-workbench.code";
const MAX_PRINTED_CHARACTERS = 50_000;

export interface Outcome {
  note?: string;
  traceback?: string;
  /** Of the user's code, counted from 1. */
  line?: number | null;
}

export const code = signal(stored(() => localStorage.getItem(STORAGE_KEY)) ?? EXAMPLE);
export const printed = signal("");
export const outcome = signal<Outcome>(
  code.value === EXAMPLE ? {} : { note: "Your code is as you left it, and has not run yet." },
);
export const currentRun = signal<AbortController | undefined>(undefined);

export function editCode(text: string): void {
  code.value = text;
  stored(() =>
    text === EXAMPLE
      ? localStorage.removeItem(STORAGE_KEY)
      : localStorage.setItem(STORAGE_KEY, text),
  );
}

/** Shows the last result, unless the user has gone on to look at something else. */
export async function runCode(): Promise<void> {
  if (currentRun.value) return;
  const run = new AbortController();
  currentRun.value = run;
  printed.value = "";
  outcome.value = {};
  const result = await withProgress("Running Python", (report) =>
    execute(code.value, run.signal, report),
  ).catch((error) => ({ traceback: messageOf(error) }));
  if (run.signal.aborted) return;
  outcome.value = result;
  currentRun.value = undefined;
}

export async function stopCode(): Promise<void> {
  currentRun.value?.abort();
  currentRun.value = undefined;
  outcome.value = { note: "Stopped. The open tensors are as they were." };
  // A restart that fails is tried again, and reported, by the next run.
  await scratchpad
    .start()
    .then(({ runtime }) => runtime.cancel())
    .catch(() => {});
}

async function execute(text: string, stop: AbortSignal, report: Report) {
  const shown = selectedId.value;
  await filesSettled();
  const open = items.value;
  const py = await scratchpad.holding(
    open.map((item) => item.source),
    report,
  );
  stop.throwIfAborted();
  const refs = Object.fromEntries(open.map((item) => [item.key, refOf(item)]));
  const print = (more: string) => {
    if (!stop.aborted) printed.value = (printed.value + more).slice(-MAX_PRINTED_CHARACTERS);
  };
  const { blob, reply } = await collect<
    Outcome & { milliseconds: number; names: string[]; recipe: Recipe }
  >((writePiece) => py.run_code(text, refs, print, writePiece));
  if (reply.traceback) return reply;
  const note = `Ran in ${Math.ceil(reply.milliseconds)} ms.`;
  if (!reply.names.length) return { note };
  const contents = await readSource(blob, "results", {}, report);
  contents.source.script = computingScript(contents.source, reply.recipe, open);
  const isWatching = !shown || selectedId.value === shown;
  const added = addResults("python", "Python results", contents);
  if (isWatching) selectedId.value = added.at(-1)?.id ?? shown;
  return { note: `${note} Listed: ${reply.names.join(", ")}.` };
}

/** A browser may refuse storage; the editor then works without it. */
function stored<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
