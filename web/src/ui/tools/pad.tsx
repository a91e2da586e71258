import { useLayoutEffect, useRef, useState } from "preact/hooks";

const SIDE = 280;
const PEN_WIDTH = 22;
const KEY_STEP = 14;

type Point = [x: number, y: number];

/** White ink on black. The arrow keys move the pen, and draw while Shift is held. */
export function DrawingPad({
  drawing,
  onChange,
}: {
  drawing?: string;
  onChange(drawing?: string): void;
}) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pen, setPen] = useState<Point>([SIDE / 2, SIDE / 4]);
  const [last] = useState<{ point?: Point; drawing?: string }>({});
  const context = () => canvas.current?.getContext("2d") as CanvasRenderingContext2D;
  // The drawing outlives this pad, and another pad can change it.
  useLayoutEffect(() => {
    if (drawing && drawing === last.drawing) return;
    const ink = context();
    ink.fillRect(0, 0, SIDE, SIDE);
    if (!drawing) return;
    const image = Object.assign(new Image(), { src: drawing });
    image.onload = () => ink.drawImage(image, 0, 0);
  }, [drawing]);

  function endStroke() {
    last.point = undefined;
    last.drawing = context().canvas.toDataURL();
    onChange(last.drawing);
  }

  function line(from: Point, to: Point) {
    const ink = Object.assign(context(), {
      strokeStyle: "#fff",
      lineWidth: PEN_WIDTH,
      lineCap: "round",
    });
    ink.beginPath();
    ink.moveTo(...from);
    ink.lineTo(...to);
    ink.stroke();
  }

  function follow({ offsetX, offsetY }: PointerEvent) {
    const scale = SIDE / context().canvas.clientWidth;
    const point: Point = [offsetX * scale, offsetY * scale];
    line(last.point ?? point, point);
    last.point = point;
  }

  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, Point> = {
      ArrowLeft: [-1, 0],
      ArrowRight: [1, 0],
      ArrowUp: [0, -1],
      ArrowDown: [0, 1],
    };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    const step = (axis: 0 | 1) => Math.max(0, Math.min(pen[axis] + move[axis] * KEY_STEP, SIDE));
    const next: Point = [step(0), step(1)];
    setPen(next);
    if (!event.shiftKey) return;
    line(pen, next);
    endStroke();
  }

  return (
    <div class="pad">
      <canvas
        ref={canvas}
        width={SIDE}
        height={SIDE}
        tabIndex={0}
        aria-label="Drawing pad"
        title="Or by keyboard: arrows move the pen, and draw with Shift"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          follow(event);
        }}
        onPointerMove={(event) => last.point && follow(event)}
        onLostPointerCapture={endStroke}
        onKeyDown={onKeyDown}
      />
      <span
        class="marker"
        style={{ left: `${(pen[0] / SIDE) * 100}%`, top: `${(pen[1] / SIDE) * 100}%` }}
      />
      {!drawing ? (
        <span class="invitation">Draw here</span>
      ) : (
        <button
          type="button"
          onClick={() => {
            onChange(undefined);
            canvas.current?.focus();
          }}
        >
          Clear
        </button>
      )}
    </div>
  );
}
