import type { Prediction, Runner } from "../../state/predicting.js";
import { TensorLink } from "../controls.js";
import { counted } from "../format.js";
import { clipped } from "../names.js";

const MAX_LARGE_LETTERS = 4;

export function Outputs({ prediction, labels }: { prediction: Prediction; labels?: string[] }) {
  return (
    <section class="outputs" aria-label="Outputs">
      {prediction.outputs.map(({ item, classes }) => (
        <div>
          <TensorLink item={item} />
          {classes.length > 0 && (
            <ol aria-label="Top classes">
              {classes.map(({ index, score, share }) => {
                const name = labels?.[index] || `${index}`;
                return (
                  <li>
                    <b class={name.length > MAX_LARGE_LETTERS ? "" : "short"} title={name}>
                      {name}
                    </b>
                    <span class="bar" style={{ "--share": share }} />
                    <span>{score}</span>
                  </li>
                );
              })}
            </ol>
          )}
          {classes.length > 0 && labels && labels.length !== item.elementNum && (
            <p class="warning">
              There are {counted(labels.length, "name")} for {counted(item.elementNum, "score")}, so
              these may be the wrong ones.
            </p>
          )}
        </div>
      ))}
      <p class="hint">predict took {prediction.milliseconds.toFixed(1)} ms</p>
    </section>
  );
}

export function LabelPicker({ runner: { labels } }: { runner: Runner }) {
  const filename = labels.value?.filename;
  return (
    <label class="field">
      <span>Class names, one a line ({filename ? clipped(filename, 40) : "optional"})</span>
      <input
        type="file"
        onChange={async ({ currentTarget }) => {
          const file = currentTarget.files?.[0];
          labels.value = file && {
            filename: file.name,
            names: (await file.text()).trimEnd().split(/\r\n?|\n/),
          };
        }}
      />
    </label>
  );
}
