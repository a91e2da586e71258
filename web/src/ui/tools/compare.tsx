import { useEffect, useState } from "preact/hooks";
import { withProgress } from "../../state/activity.js";
import { collect, inspector } from "../../state/python.js";
import { type Item, refOf } from "../../state/types.js";
import { addResults, items, readSource, selectedId, selectedItem } from "../../state/workspace.js";
import { Choice, Figures, Problem, tensorOptions } from "../controls.js";
import { counted, countText, shapeText } from "../format.js";
import { useJob } from "../hooks.js";

/** From comparison.py. */
type Measures = Record<"largest" | "mean" | "rms" | "cosine", string> & {
  largestAt: number[];
  differing: number;
  skipped: number;
};

const GROUP = "comparison";

function compare(a: Item, b: Item) {
  return withProgress("Comparing", async (report) => {
    const py = await inspector.holding([a.source, b.source]);
    const { blob, reply } = await collect<Measures>((writePiece) =>
      py.compare(refOf(a), refOf(b), writePiece),
    );
    const contents = await readSource(blob, "difference", {}, report);
    selectedId.value = addResults(GROUP, "Comparison", contents)[0]?.id ?? "";
    return { a, b, ...reply };
  });
}

/** Its namesake in another file if there is one, as a quantised model's weights have. */
function likelyPartner(item: Item): Item | undefined {
  const alike = items.value.filter(
    (other) => other !== item && other.groupId !== GROUP && `${other.shape}` === `${item.shape}`,
  );
  return (
    alike.find(({ name }) => name === item.name) ??
    alike.find(({ name }) => name.startsWith(item.name) || item.name.startsWith(name)) ??
    alike[0]
  );
}

export function CompareTool() {
  const [chosen, choose] = useState({ a: "", b: "" });
  const [{ value: result, error, busy }, submit] = useJob<Awaited<ReturnType<typeof compare>>>();
  // Choosing a tensor in the list makes it A.
  useEffect(() => {
    if (selectedItem.value?.groupId !== GROUP) choose({ a: "", b: "" });
  }, [selectedId.value]);
  const named = (option: string) => items.value.find(({ key }) => `tensor:${key}` === option);
  const a = named(chosen.a) ?? selectedItem.value ?? items.value[0];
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
              ["mean difference", result.mean],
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
    </>
  );
}
