import { rgb } from "d3-color";
import { interpolateInferno, interpolateRdBu } from "d3-scale-chromatic";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Item, refOf } from "../../state/types.js";
import { Problem } from "../controls.js";
import { countText } from "../format.js";
import { useQuery } from "../hooks.js";
import { movedTo, type PlaneProps } from "./view.js";

/** From planes.py. */
interface Painted {
  palette: keyof typeof PALETTES | null;
  pixels: ArrayBuffer;
  width: number;
  height: number;
  steps: [number, number];
  fold: number;
  padding: number;
  low: string;
  high: string;
  flawed: boolean;
  /** What becomes of a fourth colour channel. */
  fourth: string;
}

const NOT_FINITE = "#00c853";
const MAX_ASPECT = 8;
const PALETTES = {
  sequential: palette(interpolateInferno),
  diverging: palette((share) => interpolateRdBu(1 - share)),
};

function palette(colourAt: (share: number) => string) {
  const colours = Array.from({ length: 255 }, (_, level) => colourAt(level / 254));
  const bytes = [...colours, NOT_FINITE]
    .map((each) => rgb(each))
    .flatMap(({ r, g, b }) => [r, g, b, 255]);
  return {
    pixels: new Uint32Array(Uint8Array.from(bytes).buffer),
    gradient: `linear-gradient(to right, ${colours.filter((_, level) => level % 14 === 0)})`,
  };
}

function imageOf({ palette, pixels, width, height, padding }: Painted): ImageData {
  if (!palette) return new ImageData(new Uint8ClampedArray(pixels), width, height);
  const [levels, colours] = [new Uint8Array(pixels), PALETTES[palette].pixels];
  const painted = new Uint32Array(levels.length);
  for (let index = 0; index < levels.length - padding; index++) {
    painted[index] = colours[levels[index] as number] as number;
  }
  return new ImageData(new Uint8ClampedArray(painted.buffer), width, height);
}

/** With a `partner` of its shape, the two have one colour scale. */
export function Picture({ item, real, view, onChange, partner }: PlaneProps & { partner?: Item }) {
  // Moving about within the plane asks for no new picture.
  const plane = movedTo(view, item.shape, [view.rows, 0], [view.columns, 0]);
  const other = partner ? refOf(partner) : null;
  const {
    value: painted,
    error,
    busy,
  } = useQuery<Painted>(item, "picture", real, plane, other, !!item.source.isDifference);
  const current = useQuery<string>(item, "value_at", real, view);
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (painted) canvas.current?.getContext("2d")?.putImageData(imageOf(painted), 0, 0);
  }, [painted]);
  if (error) return <Problem message={error} />;
  if (!painted) return <figure class="picture" aria-busy="true" />;

  const { width, height, steps, fold } = painted;
  const aspect = Math.max(
    1 / MAX_ASPECT,
    Math.min((width * steps[1]) / (height * steps[0]), MAX_ASPECT),
  );
  const pick = ({ offsetX, offsetY }: MouseEvent) => {
    const { clientWidth, clientHeight } = canvas.current as HTMLCanvasElement;
    const row = Math.floor((offsetY / clientHeight) * height) * steps[0];
    const column = Math.floor((offsetX / clientWidth) * width) * steps[1];
    onChange(movedTo(view, item.shape, [view.rows, row], [view.columns, row * fold + column]));
  };
  const along = view.at[view.columns ?? -1] ?? 0;
  const [row, column] = fold
    ? [Math.floor(along / fold), along % fold]
    : [view.at[view.rows ?? -1] ?? 0, along];
  const centre = (index: number, step: number, side: number) =>
    `${((Math.floor(index / step) + 0.5) / side) * 100}%`;
  return (
    <figure class="picture" aria-busy={busy}>
      <div class="frame" style={{ "--aspect": aspect }}>
        <canvas
          ref={canvas}
          role="img"
          aria-label={painted.palette ? "Heat map" : "Picture"}
          class={width < 300 || height < 100 ? "cells" : ""}
          width={width}
          height={height}
          onClick={pick}
        />
        {row + column > 0 && (
          <span
            class="marker"
            style={{ top: centre(row, steps[0], height), left: centre(column, steps[1], width) }}
          />
        )}
      </div>
      <figcaption>
        <Legend {...painted} />
        <code aria-busy={current.busy}>{current.value}</code>
      </figcaption>
    </figure>
  );
}

function Legend({ palette, low, high, flawed, fourth, fold, steps }: Painted) {
  const background = palette ? PALETTES[palette].gradient : "linear-gradient(to right, #000, #fff)";
  return (
    <>
      <span class="scale">
        {low} <span class="swatch ramp" style={{ background }} /> {high}
      </span>
      {flawed && (
        <span>
          <span class="swatch" style={{ background: NOT_FINITE }} /> NaN or infinity
        </span>
      )}
      {fourth && <span>the fourth channel is {fourth}</span>}
      {fold > 0 && <span>folded into rows of {countText(fold)}</span>}
      {steps.some((step) => step > 1) && (
        <span>
          sampled: 1 in {steps[0]} rows, 1 in {steps[1]} columns
        </span>
      )}
    </>
  );
}
