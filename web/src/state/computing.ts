// The runs of the editor's code.
import { signal } from "@preact/signals";
import { messageOf, type Report, withProgress } from "./activity.js";
import { filesSettled } from "./opening.js";
import { collect, scratchpad } from "./python.js";
import { code, EXAMPLE } from "./saved-code.js";
import { computingScript } from "./scripts.js";
import { refOf } from "./types.js";
import { addResults, items, readSource, selectedId } from "./workspace.js";

const MAX_PRINTED_CHARACTERS = 50_000;
const PRINT_DELAY_MS = 50;

export interface Outcome {
  note?: string;
  traceback?: string;
  /** Of the user's code, counted from 1. */
  line?: number | null;
}

/** From user_code.py. */
interface Reply extends Outcome {
  milliseconds: number;
  results: string[];
  read: string[];
  wereListed: boolean;
}

let unshown = "";
export const printed = signal("");
export const outcome = signal<Outcome>(
  code.value === EXAMPLE ? {} : { note: "Your code is as you left it, and has not run yet." },
);
export const currentRun = signal<AbortController | undefined>(undefined);

/** Shows the last result, unless the user has gone on from `shown` to look at something else. */
export async function runCode(shown = selectedId.value): Promise<void> {
  if (currentRun.value) return;
  const run = new AbortController();
  currentRun.value = run;
  printed.value = unshown = "";
  outcome.value = {};
  const work = (report: Report) => execute(code.value, shown, run.signal, report);
  const result = await withProgress("Running Python", work, run.signal).catch((error) => ({
    traceback: messageOf(error),
  }));
  if (!run.signal.aborted) finish(result);
}

export function stopCode(): void {
  currentRun.value?.abort();
  finish({ note: "Stopped. The open tensors are as they were." });
}

/** In batches, since laying out a long log for each line would hold up the page. */
function showPrinted(): void {
  printed.value = (printed.value + unshown).slice(-MAX_PRINTED_CHARACTERS);
  unshown = "";
}

function finish(result: Outcome): void {
  // Only a new interpreter undoes all that code can do to modules, seeds, settings and files.
  scratchpad.restart();
  showPrinted();
  outcome.value = result;
  currentRun.value = undefined;
}

async function execute(text: string, shown: string, stop: AbortSignal, report: Report) {
  await filesSettled();
  const open = items.value;
  const py = await scratchpad.holding(
    open.map((item) => item.source),
    report,
  );
  stop.throwIfAborted();
  const refs = open.map((item) => [item.key, refOf(item)]);
  const print = (more: string) => {
    if ((currentRun.value?.signal ?? stop) !== stop) return;
    if (!unshown) setTimeout(showPrinted, PRINT_DELAY_MS);
    unshown += more;
  };
  const { blob, reply } = await collect<Reply>((writePiece) =>
    py.run_code(text, refs, print, writePiece),
  );
  if (reply.traceback) return reply;
  const { milliseconds, results, wereListed } = reply;
  const note = `Ran in ${Math.ceil(milliseconds)} ms.`;
  if (!results.length) return { note };
  const contents = await readSource(blob, "results", {}, report, stop);
  const keys = new Set(reply.read);
  const read = open.filter(({ key }) => keys.has(key));
  const { source } = contents;
  source.script = computingScript(source, text, results, read, wereListed ? open : []);
  const isWatching = !shown || selectedId.value === shown;
  const added = addResults("python", "Python results", contents);
  if (isWatching) selectedId.value = added.at(-1)?.id ?? shown;
  return { note: `${note} Listed: ${results.join(", ")}.` };
}
