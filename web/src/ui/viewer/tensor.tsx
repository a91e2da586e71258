import { signal } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Group, Item, ModelGroup } from "../../state/types.js";
import { Choice, Figures, Problem } from "../controls.js";
import { countText, shapeText } from "../format.js";
import { useQuery } from "../hooks.js";
import { AxisPickers } from "./axes.js";
import { CloseButton, Omissions } from "./group.js";
import { OperatorLink } from "./operators.js";
import { Picture } from "./picture.js";
import { Statistics } from "./statistics.js";
import { LongTable } from "./table.js";
import { Values } from "./values.js";
import type { View } from "./view.js";

const valueKind = signal<"dequantised" | "stored">("dequantised");

export function TensorView({ item, group }: { item: Item; group: Group }) {
  const real = !!item.quantisation && valueKind.value === "dequantised";
  // A result that replaces one of its shape keeps the view, but a difference has its own to show.
  const viewKey = item.source.isDifference ? item.id : `${item.key} ${item.shape}`;
  return (
    <>
      <header class="title">
        <h2 tabIndex={-1} title={item.name}>
          {item.name || `#${item.index}`}
        </h2>
        <code class="hint" title={`Its name in Python: ${item.key}`}>
          tensors[{JSON.stringify(item.key)}]
        </code>
        <CloseButton group={group} />
      </header>
      <Omissions group={group} />
      {item.source.note && <p class="hint origin">{item.source.note}</p>}
      {group.graph && <OperatorLink model={group as ModelGroup} weight={item} />}
      <Figures
        label="Getters"
        class="getters"
        entries={[
          ["shape", shapeText(item.shape)],
          ["dtype", `${item.dtype} (${item.dtypeNumber})`],
          ["format", `${item.format} (${item.formatNumber})`],
          ["elementNum", countText(item.elementNum)],
          ["dataSize", countText(item.dataSize)],
          ["quantisation", item.quantisation || "none"],
        ]}
      />
      {item.problem ? (
        <Problem message={`Its values cannot be read: ${item.problem}`} />
      ) : item.elementNum ? (
        <Contents item={item} real={real} key={viewKey} />
      ) : (
        <p class="hint">This tensor is empty.</p>
      )}
    </>
  );
}

function Contents({ item, real }: { item: Item; real: boolean }) {
  const initial = useQuery<View>(item, "default_view", !!item.source.isDifference);
  const [chosen, onChange] = useState<View | undefined>(undefined);
  const view = chosen ?? initial.value;
  if (!view) return initial.error ? <Problem message={initial.error} /> : <div aria-busy="true" />;
  const plane = { item, real, view, onChange };
  return (
    <>
      <Picture {...plane} />
      <div class="row pickers">
        <AxisPickers {...plane} />
        {item.quantisation && (
          <Choice
            label="Values"
            value={valueKind.value}
            options={["dequantised", "stored"]}
            onChange={(kind) => {
              valueKind.value = kind;
            }}
          />
        )}
      </div>
      <Statistics item={item} real={real} />
      <Values {...plane} />
      {item.quantisation && <QuantParams item={item} />}
    </>
  );
}

function QuantParams({ item }: { item: Item }) {
  const { value } = useQuery<string[][]>(item, "quant_rows");
  const rows = useMemo(
    () => value?.map((row, channel) => [value.length > 1 ? `${channel}` : "all", ...row]) ?? [],
    [value],
  );
  return (
    <>
      <h3>Quant params</h3>
      <LongTable
        label="Quant params"
        headings={["channel", "scale", "zeroPoint", "numBits", "varCorr", "meanCorr"]}
        widths={[13, 21, 15, 13, 17, 21]}
        minWidth={520}
        rows={rows}
      />
    </>
  );
}
