import { ticks } from "d3-array";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Item } from "../../state/types.js";
import { Figures, Problem } from "../controls.js";
import { countText } from "../format.js";
import { useQuery } from "../hooks.js";

interface Bars {
  /** What the centres are counted from, where the values differ only in their last digits. */
  origin: string | null;
  centres: number[];
  counts: number[];
}

/** From summary.py. With no finite value, it has the counts alone. */
type Summary = Partial<Record<"min" | "max" | "mean" | "std", string>> & {
  nans: number;
  infinities: number;
  histogram?: Bars;
};

const HEIGHT = 140;
// These read on light and on dark, so the plot need not be redrawn when the theme changes.
const [BAR, LABEL, GRID] = ["#e0663d", "#85858f", "#85858f28"];

export function Statistics({ item, real }: { item: Item; real: boolean }) {
  const { value, error, busy } = useQuery<Summary>(item, "summarise", real);
  if (error) return <Problem message={error} />;
  const absent = value ? "none" : "…";
  const count = (found?: number) => (found ? <mark>{countText(found)}</mark> : (found ?? absent));
  return (
    <div class="statistics" aria-busy={busy}>
      <Figures
        label="Statistics"
        entries={[
          ["min", value?.min ?? absent],
          ["max", value?.max ?? absent],
          ["mean", value?.mean ?? absent],
          ["std", value?.std ?? absent],
          ["NaN", count(value?.nans)],
          ["infinite", count(value?.infinities)],
        ]}
      />
      {value?.histogram ? (
        <Histogram bars={value.histogram} />
      ) : (
        !value && <progress aria-label="Measuring" />
      )}
    </div>
  );
}

function Histogram({ bars }: { bars: Bars }) {
  const holder = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  useLayoutEffect(() => {
    const element = holder.current as HTMLDivElement;
    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const plot = new uPlot(
      {
        ...size(),
        ...plotOptions(bars),
        hooks: { setCursor: [(self) => setHovered(self.cursor.idx ?? null)] },
      },
      [[...bars.counts.keys()], bars.counts],
      element,
    );
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [bars]);
  const [centre, count] = [bars.centres[hovered ?? -1], bars.counts[hovered ?? -1]];
  return (
    <div class="histogram">
      <div ref={holder} role="img" aria-label="Histogram" />
      {bars.origin && <p class="origin">offsets from {bars.origin}</p>}
      {centre !== undefined && (
        <span class="hint">
          {countText(count ?? 0)} at {bars.origin && `${bars.origin} + `}
          {short(centre, 7)}
        </span>
      )}
    </div>
  );
}

function short(value: number, digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  const isPlain = !rounded || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
  return isPlain ? `${rounded}` : rounded.toExponential();
}

/** The x scale counts bars, since the values themselves may span all of float64. */
function plotOptions({ centres, origin }: Bars): Omit<uPlot.Options, "width" | "height"> {
  const axis = {
    stroke: LABEL,
    font: "11px system-ui, sans-serif",
    ticks: { show: false },
    gap: 3,
  };
  const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
  const [first, last] = [centres[0] as number, centres.at(-1) as number];
  const step = last / (centres.length - 1) - first / (centres.length - 1);
  const marks = (plot: uPlot) =>
    step
      ? ticks(first - step / 2, last + step / 2, plot.width / 90).filter(
          (mark) => !isWhole || Number.isInteger(mark),
        )
      : [first];
  const isWhole = centres.every(Number.isInteger);
  return {
    legend: { show: false },
    padding: [8, 22, 0, 0],
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { time: false, range: [-0.5, centres.length - 0.5] },
      y: { range: (_plot, _low, high) => [0, high] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        gap: 6,
        splits: (plot) => marks(plot).map((mark) => (step ? (mark - first) / step : 0)),
        grid: { show: false },
        values: (plot) =>
          marks(plot).map((mark) => `${origin && mark >= 0 ? "+" : ""}${short(mark, 7)}`),
      },
      {
        ...axis,
        size: 42,
        grid: { stroke: GRID, width: 1 },
        values: (_plot, counts) =>
          counts.map((count) => (Number.isInteger(count) ? compact(count) : "")),
      },
    ],
    series: [
      {},
      {
        fill: BAR,
        width: 0,
        points: { show: false },
        paths: uPlot.paths.bars?.({ size: [centres.length > 64 ? 1 : 0.9, 60] }),
      },
    ],
  };
}
