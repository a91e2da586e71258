import type { Match } from "../../state/layers.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [400, 130, 30, 8];

/** A column for each pair of layers, in graph order. Click one, or use the arrow keys. */
export function SimilarityPlot(props: {
  matches: Match[];
  chosen: number;
  onChoose(index: number): void;
}) {
  const { matches, chosen, onChoose } = props;
  const step = (WIDTH - LEFT) / matches.length;
  const x = (index: number) => LEFT + (index + 0.5) * step;
  const y = (share: number) => MARGIN + (1 - Math.max(share, 0)) * (HEIGHT - 2 * MARGIN);
  const series = {
    cosine: matches.map(({ cosine }) => cosine ?? 0),
    error: matches.map(({ error }) => error),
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
              <line x1={LEFT} x2={WIDTH} y1={y(share)} y2={y(share)} />
              <text x={LEFT - 6} y={y(share) + 4}>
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
        <span class="cosine">● cosine similarity</span> <span class="error">● relative error</span>{" "}
        from the first layer to the last, within 0 to 1
      </figcaption>
    </figure>
  );
}
