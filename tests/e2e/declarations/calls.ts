// Each `is<T>(value, expected)` holds the compiler's type against T, and the real value against
// one written here.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { load, type MSTensor } from "mstensor";
import type { spawn } from "mstensor/worker";
import type Kit from "./kit.js";
import type { Box } from "./kit.js";

type IsExactly<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;
const is =
  <Wanted>() =>
  <Got>(value: Got, expected: IsExactly<Got, Wanted> extends true ? unknown : never) =>
    deepStrictEqual(value, expected);

const names = ["kit/__init__.py", "kit/shapes.py"];
const rt = await load({ files: Object.fromEntries(names.map((n) => [n, readFileSync(n)])) });
const py = await rt.import<Kit>("kit");
const x = rt.tensor({ name: "x", shape: [2], data: [1, 3] });

const centred: MSTensor = py.centre(x);
is<number[]>()([...new Float32Array(centred.getData())], [-1, 1]);
is<number>()(py.centre.withKeywords(new Float32Array(3), { gain: 2 }).elementNum, 3);
is<string>()(py.name_of(x), "x");
const data = new ArrayBuffer(1);
const [whole, wide, real, truth, bytes] = py.scalars(2, true, data);
const scalars = [whole, wide, real, truth, bytes] as const;
is<readonly [number, number, number, boolean, ArrayBuffer]>()(scalars, [2, 2, 2, true, data]);
is<"fast" | "exact" | -1 | true | null>()(py.pick(-1, "yes"), -1);
is<"fast" | "exact" | -1 | true | null>()(py.pick("fast", null), null);
is<number>()(py.total.withKeywords(1, 2, { start: 3, extra: 4 }), 10);
{
  using groups = py.group(["ab"]);
  is<number>()(groups.ab[0].elementNum, 2);
}
const boxes: Box[] = py.grow({ width: 2 }, { times: 3 });
is<Box>()(boxes[0], { width: 6, label: null, inner: [] });
is<number>()(py.surface(boxes[0]), 36);
is<number>()(py.area(py.Box(3)), 9);
is<string | undefined>()(py.configure.withKeywords({ times: 1 }).label, undefined);
is<number>()(py.swap([5])[1], 5);
deepStrictEqual(py.echo({ a: [1, { b: "c" }] }), { a: [1, { b: "c" }] });
is<1 | 2>()(py.promise(2).kept, 2);
is<number>()(py.$get("LIMIT"), 3);

const meter = py.meter(2).push(x);
is<number>()(meter.$get("peak"), 6);
is<number>()(meter.$get("gain"), 2);
is<number>()(py.peak_of(meter) + meter.count() + meter(4), 15);
is<string>()(meter.unit("m"), "mV");
is<number[]>()([...meter], [0, 6]);

const said: string[] = [];
const sum = py.apply(
  (a, n) => a.elementNum + n,
  (word) => said.push(word),
);
is<number>()(sum + said.length, 6);
is<number>()(py.adder(1)(2), 3);
is<number[]>()(
  Array.from(py.frames(2), (frame) => frame.elementNum),
  [0, 1],
);
is<number[]>()([...py.distinct(py.distinct([4, 4]))], [4]);
is<string>()((await py.later(async (n) => `${n}`))[0], "1");
for await (const tick of py.ticks()) is<number>()(tick, 7);
is<null>()(py.nothing(), null);
is<unknown>()(py.bare("any"), "any");
console.log(Object.keys(py).join(" "));

export function refused() {
  // @ts-expect-error
  py.typo(1, 2, 3);
  // @ts-expect-error
  py.centre("text");
  // @ts-expect-error
  py.centre();
  // @ts-expect-error
  py.centre.withKeywords(x, { gian: 2 });
  // @ts-expect-error
  py.pick("slow");
  // @ts-expect-error: `start` can only be given by keyword
  py.total(1, 2);
  // @ts-expect-error
  py.grow({ label: "no width" }, { times: 1 });
  // @ts-expect-error
  py.promise(3);
  // @ts-expect-error
  py.peak_of({});
  // @ts-expect-error
  py.echo([true]);
  // @ts-expect-error: Python awaits what it returns
  py.later((n) => `${n}`);
  // @ts-expect-error
  py._hidden();
  // @ts-expect-error: it is imported only for annotations
  py.Meter(1);
}

export async function inWorker(worker: Awaited<ReturnType<typeof spawn>>) {
  const py = await worker.import<Kit>("kit");
  // @ts-expect-error
  py.centre(x).shape;
  const meter = await (await py.meter(2)).push(await py.centre(x));
  is<Promise<number>>()(py.peak_of(meter), 0);
  is<Promise<number>>()(meter(1), 0);
  is<Promise<number>>()(py.total.withKeywords({ start: 1 }), 0);
  is<number>()((await py.grow({ width: 1 }, { times: 1 }))[0].inner[0].width, 0);
  is<string>()((await py.later(async (n) => `${n}`))[0], 0);
  for await (const frame of await py.frames(1)) is<MSTensor>()(frame, 0);
}
