// The page's side of bench_images.py.
import { load } from "/dist/index.js";

const rt = await load({ cache: false });
const bytes = await (await fetch("/frame.rgba")).arrayBuffer();
const frame = new ImageData(new Uint8ClampedArray(bytes), 1920, 1080);
const mean = [0.485, 0.456, 0.406];
const std = [0.229, 0.224, 0.225];

// One pass and no division, as a careful programmer would write it.
function loop(rgba, result = new Float32Array((rgba.length / 4) * 3)) {
  const count = rgba.length / 4;
  const [rScale, gScale, bScale] = std.map((each) => 1 / (255 * each));
  const [rShift, gShift, bShift] = mean.map((each, channel) => each / std[channel]);
  for (let pixel = 0; pixel < count; pixel++) {
    result[pixel] = rgba[4 * pixel] * rScale - rShift;
    result[count + pixel] = rgba[4 * pixel + 1] * gScale - gShift;
    result[2 * count + pixel] = rgba[4 * pixel + 2] * bScale - bShift;
  }
  return result;
}

const looped = loop(frame.data);
const LETTERBOX = { size: { width: 640, height: 640 }, fit: "contain", pad: 114, mean, std };
const context = new OffscreenCanvas(1280, 720).getContext("2d", { willReadFrequently: true });
const videoFrame = (format) =>
  new VideoFrame(bytes, { format, codedWidth: 1280, codedHeight: 720, timestamp: 0 });
const canvas = new OffscreenCanvas(1280, 720);
canvas.getContext("2d").putImageData(frame, 0, 0);
const VIDEO = {
  I420: videoFrame("I420"),
  RGBA: videoFrame("RGBA"),
  canvas: new VideoFrame(canvas, { timestamp: 0 }),
};

const JOBS = {
  letterbox: (format, antialias) => rt.fromImage(VIDEO[format], { ...LETTERBOX, antialias }),
  draw(format) {
    context.drawImage(VIDEO[format], 0, 0);
    return context.getImageData(0, 0, 1280, 720);
  },
  normalise: () => rt.fromImage(frame, { mean, std }),
  loop: () => loop(frame.data),
  loopReusing: () => loop(frame.data, looped),
  resize: () =>
    rt.fromImage(frame, { size: { width: 224, height: 224 }, dtype: "uint8", format: "NHWC" }),
};

export async function time(name, ...args) {
  const start = performance.now();
  (await JOBS[name](...args)).dispose?.();
  return performance.now() - start;
}

export async function play(count) {
  for (let index = 0; index < count; index++) {
    const each = videoFrame(index % 2 ? "I420" : "RGBA");
    (await rt.fromImage(each, LETTERBOX)).dispose();
    each.close();
  }
}

export const module = (source) => rt.module(source);

export async function largestDifference() {
  using ours = await JOBS.normalise();
  return new Float32Array(ours.getData()).reduce(
    (largest, value, index) => Math.max(largest, Math.abs(value - looped[index])),
    0,
  );
}

export async function resizedBytes() {
  using ours = await JOBS.resize();
  return [...new Uint8Array(ours.getData())];
}
