// The page's side of bench_live.py. A row is a measure, its peer, both figures, a unit and a target.
import { spawn } from "/dist/worker.js";

const SOURCE = `
import numpy as np

def loop(count):
    total = 0
    for number in range(count):
        total += number % 7

def small_calls(count, a=np.ones(4)):
    for _ in range(count):
        a + a

stopped = None
def spin(started):
    import js
    global stopped
    started()
    try:
        while True:
            pass
    finally:
        stopped = js.Date.now()

def first(a):
    return a[0]

def invert(frame):
    return 255 - frame

def edges(frame):
    green = frame[..., 1].astype(np.int16)
    across = np.abs(np.diff(green, axis=1, prepend=green[:, :1]))
    down = np.abs(np.diff(green, axis=0, prepend=green[:1]))
    return np.minimum(4 * (across + down), 255).astype(np.uint8)
`;

const worker = await spawn({ cache: false });
const py = await worker.module(SOURCE);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function inTurns(turns, ...sides) {
  const times = sides.map(() => []);
  for (let turn = 0; turn <= turns; turn++) {
    for (const [index, side] of sides.entries()) times[index].push(await timed(side));
  }
  return times.map((each) => median(each.slice(1)));
}

const repeated = (count, work) => async () => {
  for (let index = 0; index < count; index++) await work();
};

export async function signalRows() {
  const abortable = () => py.$with({ signal: new AbortController().signal });
  const rows = [];
  for (const [work, name, count] of [
    ["a Python loop", "loop", 3_000_000],
    ["small NumPy calls", "small_calls", 300_000],
  ]) {
    const times = await inTurns(
      21,
      () => abortable()[name](count),
      () => py[name](count),
    );
    rows.push([`${work} in a call with a signal`, "without", ...times, "ms", 1.05]);
  }
  const delays = [];
  for (let round = 0; round < 8; round++) {
    const controller = new AbortController();
    let abortedAt;
    const abortSoon = () =>
      void sleep(17 * round).then(() => {
        abortedAt = Date.now();
        controller.abort();
      });
    await Promise.allSettled([py.$with({ signal: controller.signal }).spin(abortSoon)]);
    delays.push((await py.$get("stopped")) - abortedAt);
  }
  return [
    ...rows,
    ["from an abort to `finally`, at worst", "the limit", Math.max(...delays), 200, "ms", 1],
  ];
}

export async function overloadRows() {
  const live = py.$with({ latest: true });
  const count = 300_000;
  const interval = (await timed(() => py.loop(count))) / 3;
  const delays = [];
  for (let frame = 0; frame < 90; frame++) {
    timed(() => live.loop(count)).then(
      (delay) => delays.push(delay),
      () => {},
    );
    await sleep(interval);
  }
  await py.loop(0);
  const measure = "with `latest`, the delay of the last of 90 frames at three times Python's rate";
  return [
    [measure, "of the first", median(delays.slice(-9)), median(delays.slice(1, 10)), "ms", 1.3],
  ];
}

export async function poolRows() {
  using pool = await spawn({ workers: 2, cache: false });
  const shared = await pool.module(SOURCE);
  const batch = (module) => () =>
    Promise.all(Array.from({ length: 12 }, () => module.loop(500_000)));
  const times = await inTurns(5, batch(shared), batch(py));
  return [["a batch on two workers", "on one", ...times, "ms", 1 / 1.7]];
}

const bytes = Uint8ClampedArray.from({ length: 1280 * 720 * 4 }, (_, at) =>
  at % 4 === 3 ? 255 : at % 251,
);
const image = new ImageData(bytes, 1280, 720);
const videoFrame = (format) =>
  new VideoFrame(bytes, { format, codedWidth: 1280, codedHeight: 720, timestamp: 0 });
const filtered = async (name, source) => worker.toImageData(await py[name](source));

export async function frameRows() {
  const sources = {
    "I420 VideoFrame": videoFrame("I420"),
    "RGBA VideoFrame": videoFrame("RGBA"),
    ImageBitmap: await createImageBitmap(image),
  };
  const rows = [];
  for (const name of ["invert", "edges"]) {
    const sides = [image, ...Object.values(sources)].map((source) => () => filtered(name, source));
    const [peer, ...times] = await inTurns(61, ...sides);
    for (const [index, kind] of Object.keys(sources).entries()) {
      const measure = `a 720p ${kind} through \`${name}\` in a worker, to an image`;
      rows.push([measure, "from ImageData", times[index], peer, "ms", 1.3]);
    }
  }
  for (const source of Object.values(sources)) source.close();
  return rows;
}

export async function writeRows() {
  const data = new Float32Array(2 ** 20);
  const tensor = worker.tensor({ shape: [data.length], data });
  const [ours, theirs] = await inTurns(
    11,
    repeated(10, () => py.first(tensor)),
    // The page's copy into fresh memory is the least that such a call cost without write-back.
    repeated(10, () => py.first(data.slice().subarray(0, 1))),
  );
  const measure = "a worker's call that reads a 4 MB tensor, and is checked for writes";
  return [[measure, "a copy of it and an empty call", ours / 10, theirs / 10, "ms", null]];
}

export async function play(count) {
  for (let index = 0; index < count; index++) {
    const frame = videoFrame(index % 2 ? "I420" : "RGBA");
    const pending = filtered("invert", frame);
    frame.close();
    await pending;
  }
}
