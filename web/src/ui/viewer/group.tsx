import { useMemo } from "preact/hooks";
import { chosenModelId } from "../../state/predicting.js";
import type { Graph, Group, Row } from "../../state/types.js";
import { closeGroup, showTool } from "../../state/workspace.js";
import { Figures } from "../controls.js";
import { countText, shapeText, sizeText } from "../format.js";
import { LongTable } from "./table.js";

export function CloseButton({ group }: { group: Group }) {
  return (
    <button
      type="button"
      class="quiet"
      title={`Close ${group.title}`}
      onClick={() => closeGroup(group)}
    >
      {group.source ? "Close file" : "Close results"}
    </button>
  );
}

export function GroupView({ group }: { group: Group }) {
  const { graph, items, source, image } = group;
  const total = (field: "elementNum" | "dataSize") =>
    items.reduce((sum, item) => sum + item[field], 0);
  const entries: [string, string][] = [
    [graph ? "constants" : "tensors", countText(items.length)],
    ["quantised", countText(items.filter((item) => item.quantisation).length)],
    ["elements", countText(total("elementNum"))],
    ["in memory", sizeText(total("dataSize"))],
  ];
  if (source) entries.push(["file", sizeText((image ?? source.blob).size)]);
  if (graph) entries.push(["operators", countText(graph.operators.length)]);
  const showModelTool = () => {
    chosenModelId.value = group.id;
    showTool("Model");
  };
  return (
    <>
      <header class="title">
        <h2>{group.title}</h2>
        <span class="hint">{graph?.version}</span>
        {graph && (
          <button type="button" onClick={showModelTool}>
            Run this model
          </button>
        )}
        <CloseButton group={group} />
      </header>
      <Figures label="File" entries={entries} />
      {graph && <GraphView graph={graph} />}
    </>
  );
}

function GraphView({ graph }: { graph: Graph }) {
  const operators = useMemo(
    () =>
      graph.operators.map(({ type, name, inputs, outputs }, index) => [
        `${index}`,
        type,
        name,
        inputs.join(", "),
        outputs.join(", "),
      ]),
    [graph],
  );
  const uses = new Map<string, number>();
  for (const { type } of graph.operators) uses.set(type, (uses.get(type) ?? 0) + 1);
  return (
    <>
      <Ports label="Inputs" ports={graph.inputs} />
      <Ports label="Outputs" ports={graph.outputs} />
      <h3>Operators</h3>
      <p class="badges">
        {[...uses]
          .sort((a, b) => b[1] - a[1])
          .map(([type, count]) => (
            <span class="badge">
              {type} × {count}
            </span>
          ))}
      </p>
      <LongTable
        label="Operators"
        headings={["#", "type", "name", "inputs", "outputs"]}
        widths={[8, 22, 22, 28, 20]}
        rows={operators}
      />
    </>
  );
}

function Ports({ label, ports }: { label: string; ports: Row[] }) {
  return (
    <>
      <h3>{label}</h3>
      <LongTable
        label={label}
        headings={["name", "shape", "dtype", "format", "quantisation"]}
        widths={[28, 26, 14, 14, 18]}
        rows={ports.map(({ name, shape, dtype, format, quantisation }) => [
          name,
          shapeText(shape),
          dtype,
          format,
          quantisation || "none",
        ])}
      />
    </>
  );
}
