import { useEffect, useMemo, useState } from "preact/hooks";
import {
  COMPARISON,
  compare,
  compareAll,
  likelyPartner,
  namesakes,
} from "../../state/comparing.js";
import { tensorFrom, tensorOrigin } from "../../state/inputs.js";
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
import { clipped } from "../names.js";
import { LongTable } from "../viewer/table.js";

export function CompareTensors() {
  const [chosen, choose] = useState({ a: "", b: "" });
  // Choosing a tensor in the list makes it A.
  useEffect(() => {
    if (selectedItem.value?.groupId !== COMPARISON) choose({ a: "", b: "" });
  }, [selectedId.value]);
  const a =
    tensorFrom(chosen.a) ?? selectedItem.value ?? selectedGroup.value?.items[0] ?? items.value[0];
  const b = a && (tensorFrom(chosen.b) ?? likelyPartner(a) ?? a);
  const [{ value: result, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compare>>>(
    `${a?.id} ${b?.id}`,
  );
  if (!a || !b) return <p class="hint">Open two tensors to compare them.</p>;
  const shown = { a: tensorOrigin(a), b: tensorOrigin(b) };
  const run = () => {
    choose(shown);
    submit((stop) => compare(a, b, stop));
  };
  return (
    <>
      <div class="stack">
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
        <div class="stack answer" aria-busy={busy}>
          <h3>
            {clipped(result.a.key, 50)} − {clipped(result.b.key, 50)}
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
      {a.groupId !== b.groupId && <AllNamesakes a={a} b={b} />}
    </>
  );
}

function AllNamesakes({ a, b }: { a: Item; b: Item }) {
  const pairs = namesakes(a, b);
  const [{ value, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compareAll>>>(
    `${pairs.flat().map(({ id }) => id)}`,
  );
  const rows = useMemo(
    () => value?.map(({ name, cosine, largest }) => [name, cosine, largest]),
    [value],
  );
  if (pairs.length < 2) return null;
  const [first, second] = [a, b].map(({ groupId }) => clipped(groupById(groupId)?.title ?? "", 50));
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
          names={[0]}
          rows={rows}
        />
      )}
    </div>
  );
}
