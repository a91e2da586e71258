import { runNote } from "../../state/feeding.js";
import type { Prediction, Runner, Vector } from "../../state/predicting.js";
import type { Item } from "../../state/types.js";
import { TensorLink } from "../controls.js";
import { counted } from "../format.js";
import { clipped, withShortNames } from "../names.js";

const MAX_LARGE_LETTERS = 4;

export function Outputs({ prediction, runner }: { prediction: Prediction; runner: Runner }) {
  return (
    <section class="outputs" aria-label="Outputs">
      {prediction.outputs.map(({ item, vector }, position) => (
        <div>
          <TensorLink item={item} />
          {vector && <VectorView item={item} vector={vector} runner={runner} position={position} />}
        </div>
      ))}
      <p class="hint">{withShortNames(runNote(prediction.inputs))}</p>
      <p class="hint">predict took {prediction.milliseconds.toFixed(1)} ms</p>
    </section>
  );
}

function VectorView(props: { item: Item; vector: Vector; runner: Runner; position: number }) {
  const { item, vector, runner, position } = props;
  const labels = runner.labels.value?.names;
  const areClasses = vector.areScores || labels?.length === item.elementNum;
  const isRanked = item.elementNum > 1 && (runner.ranks.value[position] ?? areClasses);
  const more = item.elementNum > vector.first.length ? ["…"] : [];
  return (
    <>
      {isRanked ? (
        <Classes item={item} vector={vector} labels={labels} />
      ) : (
        <pre>{[...vector.first, ...more].join(", ")}</pre>
      )}
      {!vector.areScores && item.elementNum > 1 && (
        <label class="check">
          <input
            type="checkbox"
            checked={isRanked}
            onChange={() => {
              runner.ranks.value = { ...runner.ranks.value, [position]: !isRanked };
            }}
          />
          Rank as classes
        </label>
      )}
    </>
  );
}

function Classes({ item, vector, labels }: { item: Item; vector: Vector; labels?: string[] }) {
  return (
    <>
      <ol aria-label="Top classes">
        {vector.classes.map(({ index, score, share }) => {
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
      {labels && labels.length !== item.elementNum && (
        <p class="warning">
          There are {counted(labels.length, "name")} for {counted(item.elementNum, "score")}, so
          these may be the wrong ones.
        </p>
      )}
    </>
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
