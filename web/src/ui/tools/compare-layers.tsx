import { signal } from "@preact/signals";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { compare } from "../../state/comparing.js";
import { questionOf, settledFeeds } from "../../state/inputs.js";
import { Job } from "../../state/job.js";
import { COMPARED_LAYERS, compareLayers, type LayerComparison } from "../../state/layers.js";
import type { Item } from "../../state/types.js";
import { itemById, models, showViewer } from "../../state/workspace.js";
import { ModelChoice, Problem, StopButton } from "../controls.js";
import { useJob, useQuery } from "../hooks.js";
import { withShortNames } from "../names.js";
import { AxisPickers } from "../viewer/axes.js";
import { Picture } from "../viewer/picture.js";
import { LongTable } from "../viewer/table.js";
import type { View } from "../viewer/view.js";
import { Inputs } from "./inputs.js";
import { SimilarityPlot } from "./similarity-plot.js";

const chosenIds = signal({ a: "", b: "" });
const job = new Job<LayerComparison>();

export function CompareLayers() {
  const all = models.value;
  const byId = (id: string) => all.find((model) => model.id === id);
  // The two that were opened last, with the less quantised as the reference.
  const [original, twin] = all
    .slice(0, 2)
    .reverse()
    .sort((x, y) => quantised(x.items) - quantised(y.items));
  const a = byId(chosenIds.value.a) ?? original;
  const b = byId(chosenIds.value.b) ?? (a === twin ? original : twin);
  if (!a || !b)
    return <p class="hint">Open two .ms models, such as a float one and its int8 twin.</p>;
  const choose = (ids: { a?: string; b?: string }) => {
    chosenIds.value = { a: a.id, b: b.id, ...ids };
  };
  const question = () => `${questionOf(a, COMPARED_LAYERS)} ${b.id}`;
  const { value, error, busy } = job.answerTo(question());
  const run = () => {
    choose({});
    const feeds = settledFeeds(a);
    job.submit(question(), (stop) => compareLayers(a, b, feeds, stop));
  };
  return (
    <>
      <ModelChoice label="Model A, the reference" model={a} onChange={(a) => choose({ a })} />
      <ModelChoice label="Model B" model={b} onChange={(b) => choose({ b })} />
      <Inputs model={a} key={a.id} />
      <div class="row">
        <button type="button" class="primary" onClick={run}>
          Compare layers
        </button>
        <StopButton isBusy={busy} onStop={() => job.stop()} />
      </div>
      <Problem message={error} />
      <div class="stack answer" aria-busy={busy}>
        {value && <Findings found={value} key={value} />}
      </div>
    </>
  );
}

const quantised = (items: readonly Item[]) => items.filter((item) => item.quantisation).length;

function Findings({ found }: { found: LayerComparison }) {
  const { headings, matches, suspect, leastAlike, summary, given, layers } = found;
  const [chosen, choose] = useState(suspect ?? leastAlike ?? matches.length - 1);
  const rows = useMemo(() => matches.map(({ cells }) => cells), [matches]);
  const { first = -1, second = -1 } = matches[chosen] ?? {};
  const [a, b] = [layers[0][first], layers[1][second]].map((item) => itemById(item?.id ?? ""));
  const start = useRef<HTMLParagraphElement>(null);
  useEffect(() => start.current?.scrollIntoView({ block: "start" }), []);
  return (
    <>
      <p ref={start} role="status">
        {withShortNames(summary)}
      </p>
      <SimilarityPlot matches={matches} leastAlike={leastAlike} chosen={chosen} onChoose={choose} />
      {a && b ? (
        <Activations a={a} b={b} given={given} key={`${a.id} ${b.id}`} />
      ) : (
        <p class="hint">The layers were closed. Compare them again to see their values.</p>
      )}
      <LongTable
        label="Layers"
        headings={headings}
        widths={[7, 24, 20, 17, 15, 17]}
        minWidth={0}
        spare={2}
        marked={leastAlike}
        names={[1]}
        rows={rows}
        chosen={chosen}
        onChoose={choose}
      />
    </>
  );
}

function Activations({ a, b, given }: { a: Item; b: Item; given: Item[] }) {
  const [{ value, error, busy }, submit] = useJob<{ difference: Item }>("");
  useEffect(() => {
    if (a.elementNum) submit((stop) => compare(a, b, stop, given));
  }, []);
  if (!a.elementNum) return <p class="hint">This layer is empty.</p>;
  return (
    <section class="stack activations" aria-label="Activations" aria-busy={busy}>
      <div class="title">
        <h3 title={a.name}>{a.name}</h3>
        <span class="hint">{a.operator?.type}</span>
      </div>
      <Problem message={error} />
      {value && <Panes a={a} b={b} difference={value.difference} />}
    </section>
  );
}

/** One plane of both layers and of their difference: at first, that with the largest gap. */
function Panes({ a, b, difference }: { a: Item; b: Item; difference: Item }) {
  const initial = useQuery<View>(difference, "default_view", true);
  const [chosen, onChange] = useState<View | undefined>(undefined);
  const view = chosen ?? initial.value;
  // Matching layers may differ in axes of length 1, and then no one view fits both.
  const areAlike = `${a.shape}` === `${b.shape}`;
  const panes = [
    { title: "A", item: a, partner: areAlike ? b : undefined },
    { title: "B", item: b, partner: a },
    { title: "A − B", item: itemById(difference.id) },
  ];
  return (
    <>
      <div class="panes" aria-busy={initial.busy}>
        {panes.map(({ title, item, partner }) => (
          <div>
            {item && (
              <button
                type="button"
                class="link"
                title="Show it in the viewer"
                onClick={() => showViewer(item.id)}
              >
                {title}
              </button>
            )}
            {item && view && (item !== b || areAlike) && (
              <Picture item={item} partner={partner} real view={view} onChange={onChange} />
            )}
          </div>
        ))}
      </div>
      <div class="row">{view && <AxisPickers item={a} real view={view} onChange={onChange} />}</div>
    </>
  );
}
