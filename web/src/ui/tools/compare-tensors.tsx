import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import {
  COMPARISON,
  compare,
  compareAll,
  likelyPartner,
  namesakes,
} from "../../state/comparing.js";
import { tensorFrom, tensorOrigin } from "../../state/origins.js";
import type { Item } from "../../state/types.js";
import {
  groupById,
  items,
  selectedGroup,
  selectedId,
  selectedItem,
} from "../../state/workspace.js";
import { Choice, Figures, focusLink, Problem, TensorLink, tensorOptions } from "../controls.js";
import { counted, countText, shapeText } from "../format.js";
import { useJob } from "../hooks.js";
import { clipped } from "../names.js";
import { LongTable } from "../viewer/table.js";

export function CompareTensors() {
  const [chosen, choose] = useState({ a: "", b: "" });
  // Choosing another tensor in the list makes it A.
  useEffect(() => {
    const item = selectedItem.value;
    const belongs = item && [chosen.a, chosen.b].includes(tensorOrigin(item));
    if (!belongs && item?.groupId !== COMPARISON) choose({ a: "", b: "" });
  }, [selectedId.value]);
  const a =
    tensorFrom(chosen.a) ?? selectedItem.value ?? selectedGroup.value?.items[0] ?? items.value[0];
  const b = a && (tensorFrom(chosen.b) ?? likelyPartner(a) ?? a);
  const [{ value: result, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compare>>>(
    `${a?.id} ${b?.id}`,
  );
  if (!a || !b) return <p class="hint">Open two tensors to compare them.</p>;
  const shown = { a: tensorOrigin(a), b: tensorOrigin(b) };
  const showPair = (a: Item, b: Item) => {
    choose({ a: tensorOrigin(a), b: tensorOrigin(b) });
    selectedId.value = a.id;
  };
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
            The map of their difference is in the list: <TensorLink item={result.difference} />
          </p>
        </div>
      )}
      {a.groupId !== b.groupId && <AllNamesakes a={a} b={b} onChoose={showPair} />}
    </>
  );
}

function AllNamesakes(props: { a: Item; b: Item; onChoose(a: Item, b: Item): void }) {
  const { a, b, onChoose } = props;
  const card = useRef<HTMLElement>(null);
  const pairs = namesakes(a, b);
  const [{ value, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compareAll>>>(
    `${pairs.flat().map(({ id }) => id)}`,
  );
  const rows = useMemo(
    () => value?.map(({ a, cosine, largest }) => [a.name, cosine, largest]),
    [value],
  );
  if (pairs.length < 2) return null;
  const chosen = value?.findIndex((row) => row.a === a && row.b === b) ?? -1;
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
      {value && rows && (
        <LongTable
          label="All comparisons"
          headings={["least alike first", "cosine", "largest"]}
          widths={[44, 27, 29]}
          names={[0]}
          rows={rows}
          chosen={chosen}
          onChoose={(row) => value[row] && onChoose(value[row].a, value[row].b)}
          onEnter={() => focusLink(card)}
        />
      )}
      {chosen >= 0 && (
        <section ref={card} class="card" aria-label="Pair">
          <div class="stack links">
            <span class="hint">In {first}</span>
            <TensorLink item={a} />
            <span class="hint">In {second}</span>
            <TensorLink item={b} />
          </div>
        </section>
      )}
    </div>
  );
}
