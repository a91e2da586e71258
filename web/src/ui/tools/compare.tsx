import { useEffect, useState } from "preact/hooks";
import {
  COMPARISON,
  compare,
  compareAll,
  likelyPartner,
  namesakes,
} from "../../state/comparing.js";
import type { Item } from "../../state/types.js";
import {
  groupById,
  items,
  selectedGroup,
  selectedId,
  selectedItem,
} from "../../state/workspace.js";
import { Choice, Figures, Problem, tensorOptions } from "../controls.js";
import { counted, countText, shapeText } from "../format.js";
import { useJob } from "../hooks.js";
import { LongTable } from "../viewer/table.js";

export function CompareTool() {
  const [chosen, choose] = useState({ a: "", b: "" });
  const [{ value: result, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compare>>>();
  // Choosing a tensor in the list makes it A.
  useEffect(() => {
    if (selectedItem.value?.groupId !== COMPARISON) choose({ a: "", b: "" });
  }, [selectedId.value]);
  const named = (option: string) => items.value.find(({ key }) => `tensor:${key}` === option);
  const a =
    named(chosen.a) ?? selectedItem.value ?? selectedGroup.value?.items[0] ?? items.value[0];
  if (!a) return <p class="hint">Open two tensors to compare them.</p>;
  const b = named(chosen.b) ?? likelyPartner(a) ?? a;
  const shown = { a: `tensor:${a.key}`, b: `tensor:${b.key}` };
  const run = () => {
    choose(shown);
    submit(() => compare(a, b));
  };
  return (
    <>
      <div class="row even">
        <Choice
          label="Tensor A"
          value={shown.a}
          options={[]}
          onChange={(a) => choose({ a, b: "" })}
        >
          {tensorOptions()}
        </Choice>
        <Choice
          label="Tensor B"
          value={shown.b}
          options={[]}
          onChange={(b) => choose({ ...shown, b })}
        >
          {tensorOptions()}
        </Choice>
      </div>
      <div class="row">
        <button type="button" class="primary" onClick={run}>
          Compare
        </button>
        <span class="hint">Quantised tensors are dequantised first.</span>
      </div>
      <Problem message={error} />
      {result && (
        <div class="stack" aria-busy={busy}>
          <h3>
            {result.a.key} − {result.b.key}
          </h3>
          <Figures
            label="Comparison"
            entries={[
              ["largest difference", result.largest],
              ["at", shapeText(result.largestAt)],
              ["cosine similarity", result.cosine],
              ["mean absolute", result.mean],
              ["RMS difference", result.rms],
              ["differing", `${countText(result.differing)} of ${countText(result.a.elementNum)}`],
            ]}
          />
          {result.skipped > 0 && (
            <p class="warning">
              These figures leave out {counted(result.skipped, "place")} with NaN or infinity.
            </p>
          )}
          <p class="hint">
            The difference map is in the viewer, and in the list as <code>difference</code>.
          </p>
        </div>
      )}
      {a.groupId !== b.groupId && <AllNamesakes a={a} b={b} key={`${a.groupId} ${b.groupId}`} />}
    </>
  );
}

function AllNamesakes({ a, b }: { a: Item; b: Item }) {
  const [{ value: rows, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compareAll>>>();
  const pairs = namesakes(a, b);
  if (pairs.length < 2) return null;
  const [first, second] = [a, b].map(({ groupId }) => groupById(groupId)?.title);
  return (
    <div class="stack" aria-busy={busy}>
      <div class="row">
        <button type="button" onClick={() => submit(() => compareAll(pairs))}>
          Compare all {countText(pairs.length)}
        </button>
        <span class="hint">
          of one name and shape in {first} and {second}
        </span>
      </div>
      <Problem message={error} />
      {rows && (
        <LongTable
          label="All comparisons"
          headings={["least alike first", "cosine", "largest"]}
          widths={[44, 27, 29]}
          rows={rows.map(({ name, cosine, largest }) => [name, cosine, largest])}
        />
      )}
    </div>
  );
}
