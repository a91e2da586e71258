import { signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { layersGroupId } from "../../state/predicting.js";
import { matcher } from "../../state/search.js";
import type { Item, ModelGroup, Operator } from "../../state/types.js";
import { groupById, showViewer } from "../../state/workspace.js";
import { focusLink, TensorLink } from "../controls.js";
import { counted, countText } from "../format.js";
import { clipped } from "../names.js";
import { LongTable } from "./table.js";

// By model, so that the search is still there on the way back from a weight.
const searches = signal<Record<string, { query: string; chosen?: Operator }>>({});

function setSearch({ id }: ModelGroup, query: string, chosen?: Operator): void {
  searches.value = { ...searches.value, [id]: { query, chosen } };
}

/** Leads from a weight to its operator: the chosen one if that has it, and else the first. */
export function OperatorLink({ model, weight }: { model: ModelGroup; weight: Item }) {
  const { query = "", chosen } = searches.value[model.id] ?? {};
  const operator = [chosen, ...model.graph.operators].find((each) =>
    each?.weights.includes(weight.index),
  );
  if (!operator) return null;
  const show = () => {
    setSearch(model, operator === chosen ? query : "", operator);
    showViewer(model.id);
  };
  return (
    <p class="hint">
      Used by{" "}
      <button type="button" class="link" onClick={show}>
        {operator.type} {clipped(operator.name, 60)}
      </button>
    </p>
  );
}

export function Operators({ model }: { model: ModelGroup }) {
  const { operators } = model.graph;
  const { query, chosen } = searches.value[model.id] ?? { query: "" };
  const set = (query: string, chosen?: Operator) => setSearch(model, query, chosen);
  const [found, rows] = useMemo(() => {
    const matches = matcher(query);
    const found = operators.filter(({ type, name, inputs, outputs }) =>
      matches({ names: [type, name, ...inputs, ...outputs] }),
    );
    const cells = ({ number, type, name, inputs, outputs }: Operator) => [
      `${number}`,
      type,
      name,
      inputs.join(", "),
      outputs.join(", "),
    ];
    return [found, found.map(cells)];
  }, [operators, query]);
  const uses = new Map<string, number>();
  for (const { type } of operators) uses.set(type, (uses.get(type) ?? 0) + 1);
  const card = useRef<HTMLDivElement>(null);
  const shown = chosen ?? (found.length === 1 ? found[0] : undefined);
  const goToWeights = (operator?: Operator) => {
    set(query, operator);
    focusLink(card);
  };
  return (
    <>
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
      <div class="row">
        <input
          type="search"
          aria-label="Search operators"
          placeholder="Search operators"
          value={query}
          onInput={(event) => set(event.currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && goToWeights(shown ?? found[0])}
        />
        <span class="hint">
          {query && `${countText(found.length)} of ${counted(operators.length, "operator")}. `}
          Choose one for its weights.
        </span>
      </div>
      <LongTable
        label="Operators"
        headings={["#", "type", "name", "inputs", "outputs"]}
        widths={[8, 22, 24, 26, 20]}
        names={[2, 3, 4]}
        rows={rows}
        chosen={shown && found.indexOf(shown)}
        onChoose={(row) => set(query, found[row])}
        onEnter={() => goToWeights(shown)}
      />
      <div ref={card} class="stack">
        {shown && <Tensors model={model} operator={shown} />}
      </div>
    </>
  );
}

function Tensors({ model, operator }: { model: ModelGroup; operator: Operator }) {
  const section = useRef<HTMLElement>(null);
  useEffect(() => section.current?.scrollIntoView({ block: "nearest" }), [operator]);
  const weights = model.items.filter(({ index }) => operator.weights.includes(index));
  const kept = groupById(layersGroupId(model))?.items.filter((item) => item.operator === operator);
  const links = (label: string, items: Item[]) => (
    <div class="stack links">
      <span class="hint">{label}</span>
      {items.map((item) => (
        <TensorLink item={item} />
      ))}
    </div>
  );
  return (
    <section ref={section} class="card stack" aria-label="Operator">
      <h3 title={operator.name}>
        {operator.type} {operator.name}
      </h3>
      {links(weights.length ? "Weights" : "It has no weights.", weights)}
      {kept && links("What it gave in the last run", kept)}
    </section>
  );
}
