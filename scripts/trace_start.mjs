// Starts Python and does what a page does first. Prints the files that it read, and its modules.
// scripts/build.mjs bundles this over packs that have every file in the rest.

import files from "mstensor:runtime-files";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { load } from "../js/index.ts";
import { hasBeenRead } from "../js/pyodide-private/file-system.ts";

const SOURCE = `
from __future__ import annotations
import asyncio, dataclasses, json, math, sys, typing
import numpy as np
import mstensor.bridge.app, mstensor.bridge.snapshot, mstensor.ops.rgba
from numpy.typing import NDArray

@dataclasses.dataclass
class Result:
    total: float

def compute(a: NDArray[np.float32], gain: float = 1.0) -> Result:
    repr(a), str(a), a.mean(), a.std(), a @ a, np.sort(a), np.linalg.norm(a)
    return Result(float((a * gain).sum()))

async def wait(callback):
    await asyncio.sleep(0)
    return callback(1)

def fail():
    return np.ones(2) + np.ones(3)

def imported():
    return {name: getattr(module, "__cached__", None) for name, module in sys.modules.items()}
`;

const rt = await load({ files: { "first.py": SOURCE } });
await rt.module(SOURCE);
const py = await rt.import("first");
const tensor = rt.tensor({ shape: [2], data: [1, 2] });
py.compute(tensor);
py.compute(rt.ops.astype(tensor, "float32"), 2);
await py.wait((value) => value);
await (async () => py.fail())().catch(() => {});

const { packs } = JSON.parse(gunzipSync(readFileSync(new URL(files.index.url))));
const paths = Object.values(packs)
  .flatMap(Object.keys)
  .filter((path) => hasBeenRead(rt.pyodide.FS, path));
const modules = Object.entries(py.imported())
  .filter(([, path]) => paths.includes(path))
  .map(([name]) => name);
console.log(JSON.stringify({ paths, modules }));
rt.dispose();
