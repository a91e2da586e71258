import { withProgress } from "./activity.js";
import { runCode } from "./computing.js";
import { changePort } from "./inputs.js";
import { openSample } from "./opening.js";
import { DIGITS } from "./origins.js";
import { chosenModelId } from "./predicting.js";
import { inspector, scratchpad } from "./python.js";
import { reportOrPostpone } from "./retrying.js";
import { code, EXAMPLE } from "./saved-code.js";
import type { ModelGroup } from "./types.js";
import { select, selectedId, showTool } from "./workspace.js";

/** Starts Python, opens the samples and runs the example. */
export async function start(): Promise<void> {
  const python = withProgress("Starting Python", (report) =>
    inspector.start(({ loaded, total }) => {
      if (loaded < total) report(loaded / total, "Downloading Python and NumPy");
      else report();
    }),
  );
  // The samples report the first one's failure, and the first run the second one's.
  python.catch(() => {});
  scratchpad.start().catch(() => {});
  sample(DIGITS, start);
  const photo = await sample("photo.jpg", start);
  if (!photo) return;
  if (!selectedId.value) select(photo);
  // The user's own code may be slow, or need files that are not open yet, so it waits for Run.
  if (code.value === EXAMPLE) await runCode(photo.items[0]?.id);
}

/** Shows the drawing pad, and opens the digit model again if it was closed. */
export async function showDigitSample(): Promise<void> {
  showTool("Model");
  const model = (await sample(DIGITS, showDigitSample)) as ModelGroup | undefined;
  if (!model) return;
  chosenModelId.value = model.id;
  changePort(model, 0, { origin: "drawing" });
  showTool("Model", ".pad");
}

function sample(filename: string, again: () => void) {
  return openSample(filename).catch((error) => {
    reportOrPostpone(`Could not open ${filename}`, error, again);
    return undefined;
  });
}
