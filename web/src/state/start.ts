import { reportFailure, withProgress } from "./activity.js";
import { code, EXAMPLE, runCode } from "./computing.js";
import { openSample } from "./opening.js";
import { chosenModelId, DIGITS } from "./predicting.js";
import { inspector, scratchpad } from "./python.js";
import type { Group } from "./types.js";
import { groupById, select, showTool } from "./workspace.js";

let digits: Promise<Group | undefined>;

/** Starts Python, opens the samples and runs the example. */
export async function start(): Promise<void> {
  const python = withProgress("Starting Python", (report) =>
    inspector.start(({ loaded, total }) => {
      if (loaded < total) report(loaded / total, "Downloading Python and NumPy");
      else report();
    }),
  );
  python.catch((error) => reportFailure("Could not start Python", error));
  // Its failure is reported by the first run, which tries again.
  scratchpad.start().catch(() => {});
  digits = sample(DIGITS);
  const photo = await sample("photo.jpg");
  if (!photo) return;
  select(photo);
  // The user's own code may be slow, or need files that are not open yet, so it waits for Run.
  if (code.value === EXAMPLE) await runCode();
}

/** Shows the drawing pad, and opens the digit model again if it was closed. */
export async function showDigitSample(): Promise<void> {
  showTool("Model");
  digits = digits.then((group) => (group && groupById(group.id)) ?? sample(DIGITS));
  chosenModelId.value = (await digits)?.id ?? "";
}

function sample(filename: string): Promise<Group | undefined> {
  return openSample(filename).catch((error) => {
    reportFailure(`Could not open ${filename}`, error);
    return undefined;
  });
}
