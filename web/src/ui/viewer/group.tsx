import { useMemo } from "preact/hooks";
import { chosenModelId } from "../../state/predicting.js";
import type { Group, ModelGroup, Row } from "../../state/types.js";
import { closeGroup, showTool } from "../../state/workspace.js";
import { Figures, Warning } from "../controls.js";
import { countText, shapeText, sizeText } from "../format.js";
import { Operators } from "./operators.js";
import { LongTable } from "./table.js";

export function Omissions({ group }: { group: Group }) {
  return (
    <>
      {group.omissions?.map((text) => (
        <Warning message={text} />
      ))}
    </>
  );
}

export function CloseButton({ group }: { group: Group }) {
  return (
    <button
      type="button"
      class="quiet"
      title={`Close ${group.title}`}
      onClick={() => closeGroup(group.id)}
    >
      {group.source ? "Close file" : "Close results"}
    </button>
  );
}

export function GroupView({ group }: { group: Group }) {
  const { graph, items, source } = group;
  const total = (field: "elementNum" | "dataSize") =>
    items.reduce((sum, item) => sum + item[field], 0);
  const entries: [string, string][] = [
    [graph ? "constants" : "tensors", countText(items.length)],
    ["quantised", countText(items.filter((item) => item.quantisation).length)],
    ["elements", countText(total("elementNum"))],
    ["in memory", sizeText(total("dataSize"))],
  ];
  if (source) entries.push(["file", sizeText((source.image ?? source.blob).size)]);
  if (graph) entries.push(["operators", countText(graph.operators.length)]);
  const showModelTool = () => {
    chosenModelId.value = group.id;
    showTool("Model");
  };
  return (
    <>
      <header class="title">
        <h2 tabIndex={-1} title={group.title}>
          {group.title}
        </h2>
        <span class="hint">{graph?.version}</span>
        <div class="row">
          {graph && (
            <button type="button" onClick={showModelTool}>
              Run this model
            </button>
          )}
          <CloseButton group={group} />
        </div>
      </header>
      <Omissions group={group} />
      <Figures label="File" entries={entries} />
      {graph && (
        <>
          <Ports label="Inputs" ports={graph.inputs} />
          <Ports label="Outputs" ports={graph.outputs} />
          <Operators model={group as ModelGroup} />
        </>
      )}
    </>
  );
}

function Ports({ label, ports }: { label: string; ports: Row[] }) {
  const rows = useMemo(
    () =>
      ports.map(({ name, shape, dtype, format, quantisation }) => [
        name,
        shapeText(shape),
        dtype,
        format,
        quantisation || "none",
      ]),
    [ports],
  );
  return (
    <>
      <h3>{label}</h3>
      <LongTable
        label={label}
        headings={["name", "shape", "dtype", "format", "quantisation"]}
        widths={[29, 27, 13, 11, 20]}
        names={[0]}
        rows={rows}
      />
    </>
  );
}
