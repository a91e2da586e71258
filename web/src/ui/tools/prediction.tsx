import { useState } from "preact/hooks";
import type { Prediction } from "../../state/predicting.js";
import { items, selectedId } from "../../state/workspace.js";
import { shapeText } from "../format.js";

export function Outputs({ prediction, labels }: { prediction: Prediction; labels: string[] }) {
  return (
    <section class="outputs" aria-label="Outputs">
      {prediction.outputs.map(({ item, classes }) => (
        <div>
          <button
            type="button"
            class="link"
            title="Show it in the viewer"
            onClick={() => {
              selectedId.value =
                items.value.find(({ key }) => key === item.key)?.id ?? selectedId.value;
            }}
          >
            {item.name} {shapeText(item.shape)}
          </button>
          {classes.length > 0 && (
            <ol aria-label="Top classes">
              {classes.map(({ index, score, share }) => (
                <li>
                  <b>{labels[index] || index}</b>
                  <span class="bar" style={{ "--share": share }} />
                  <span>{score}</span>
                </li>
              ))}
            </ol>
          )}
        </div>
      ))}
      <p class="hint">predict took {prediction.milliseconds.toFixed(1)} ms</p>
    </section>
  );
}

/** Class names from a text file, one a line. */
export function useLabels() {
  const [labels, setLabels] = useState<string[]>([]);
  const picker = (
    <label class="field">
      <span>Class names, one a line (optional)</span>
      <input
        type="file"
        onChange={async ({ currentTarget }) =>
          setLabels((await currentTarget.files?.[0]?.text())?.split(/\r\n?|\n/) ?? [])
        }
      />
    </label>
  );
  return { labels, picker };
}
