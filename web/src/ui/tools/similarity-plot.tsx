import type { Match } from "../../state/layers.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 136, 42, 372, 16, 128];
// The error's axis ends at the least of these that holds it, or a sound model's line would be flat.
const ERROR_TOPS = [0.1, 0.2, 0.5, 1];

/** A column for each pair of layers, in graph order. Click one, or use the arrow keys. */
export function SimilarityPlot(props: {
  matches: Match[];
  leastAlike: number | null;
  chosen: number;
  onChoose(index: number): void;
}) {
  const { matches, leastAlike, chosen, onChoose } = props;
  const step = (RIGHT - LEFT) / matches.length;
  const x = (index: number) => LEFT + (index + 0.5) * step;
  const y = (share: number) => BOTTOM - Math.max(share, 0) * (BOTTOM - TOP);
  const top = ERROR_TOPS.find((each) => matches.every(({ error }) => error <= each)) ?? 1;
  const series = {
    cosine: matches.map(({ cosine }) => cosine ?? 0),
    error: matches.map(({ error }) => error / top),
  };
  const describe = (index: number) => {
    const [, name, , cosine, error] = matches[index]?.cells ?? [];
    return `${name}: cosine ${cosine}, error ${error}`;
  };

  function onKeyDown(event: KeyboardEvent) {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    onChoose(Math.max(0, Math.min(chosen + move, matches.length - 1)));
  }

  return (
    <figure class="similarity">
      <div
        role="slider"
        aria-label="Similarity of the layers"
        aria-valuemin={0}
        aria-valuemax={matches.length - 1}
        aria-valuenow={chosen}
        aria-valuetext={describe(chosen)}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-hidden="true">
          {[0, 0.5, 1].map((share) => (
            <>
              <line x1={LEFT} x2={RIGHT} y1={y(share)} y2={y(share)} />
              <text class="error" x={LEFT - 6} y={y(share) + 4} text-anchor="end">
                {Math.round(share * top * 100)}%
              </text>
              <text class="cosine" x={RIGHT + 6} y={y(share) + 4}>
                {share}
              </text>
            </>
          ))}
          {Object.entries(series).map(([name, shares]) => (
            <g class={name}>
              <polyline points={shares.map((share, at) => `${x(at)},${y(share)}`).join(" ")} />
              {shares.map((share, at) => (
                <circle
                  cx={x(at)}
                  cy={y(share)}
                  r={at === chosen ? 4.5 : Math.min(step / 2, 2.5)}
                />
              ))}
            </g>
          ))}
          {leastAlike !== null && (
            <text
              class="least-alike"
              x={x(leastAlike)}
              y={y(series.error[leastAlike] ?? 0) - 7}
              text-anchor="middle"
            >
              ▼
            </text>
          )}
          {matches.map((_, at) => (
            // biome-ignore lint/a11y/noStaticElementInteractions: the slider has the focus and the keys
            <rect
              class={at === chosen ? "chosen" : ""}
              x={x(at) - step / 2}
              width={step}
              height={HEIGHT}
              onClick={() => onChoose(at)}
            >
              <title>{describe(at)}</title>
            </rect>
          ))}
        </svg>
      </div>
      <figcaption class="hint">
        <span class="error">● error{top === 1 && ", up to 100%"}</span>
        <span class="cosine">● cosine similarity</span>
        {leastAlike !== null && <span class="least-alike">▼ least alike</span>}
      </figcaption>
    </figure>
  );
}
