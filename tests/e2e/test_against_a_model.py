"""Random sequences of operations in the browser, beside the same on plain NumPy arrays."""

import random

import numpy as np
import pytest

from mstensor.dtypes import NUMPY_DTYPES

STEPS = 150
FUNCTIONS = """
import numpy as np
def same(a): return a
def transposed(a): return a.T
def doubled(a): return np.concatenate([a.ravel(), a.ravel()])[: 2 * min(a.size, 50)]
def rolled(a): return np.roll(a, 1)
def reverse_in_place(a): a.reshape(-1)[:] = a.reshape(-1)[::-1].copy()
"""
REPLAY = """
using py = await rt.module(functions);
const [live, seen] = [new Map(), []];
const actions = {
    create: (id, shape) => live.set(id, rt.tensor({ shape, dtype })),
    set: (id, bytes) => live.get(id).setData(unhex(bytes)),
    get: (id) => seen.push([live.get(id).shape, hex(live.get(id).getData())]),
    clone: (id, made) => live.set(made, live.get(id).clone()),
    call: (id, made, name) => live.set(made, py[name](live.get(id))),
    mutate: (id) => py.reverse_in_place(live.get(id)),
    dispose: (id) => live.get(id).dispose(),
    // Past what the allocator has spare, so that every view on the heap is emptied.
    grow: () => rt.pyodide._module.growMemory(rt.stats().heapBytes + 65536),
};
for (const [action, ...args] of steps) actions[action](...args);
return seen;
"""


def scenario(dtype, seed):
    """The steps, and what each "get" must see."""
    chance, functions = random.Random(seed), {}
    exec(FUNCTIONS, functions)
    model, steps, expected = {}, [], []

    def get(key):
        steps.append(["get", key])
        expected.append([list(model[key].shape), model[key].tobytes().hex()])

    for made in range(STEPS):
        actions = ["create", "set", "set", "get", "clone", "call", "mutate", "dispose", "grow"]
        action = chance.choice(actions) if model else "create"
        key = chance.choice(list(model)) if model else None
        if action == "create":
            shape = [chance.choice([0, 1, 2, 2, 3, 3, 5]) for _ in range(chance.randrange(4))]
            model[made] = np.zeros(shape, dtype)
            steps.append([action, made, shape])
        elif action == "set":
            data = np.frombuffer(chance.randbytes(model[key].nbytes), np.uint8)
            data = data & 1 if dtype == "bool" else data
            model[key] = data.view(dtype).reshape(model[key].shape).copy()
            steps.append([action, key, data.tobytes().hex()])
        elif action == "get":
            get(key)
        elif action in ("clone", "call"):
            name = chance.choice(["same", "transposed", "doubled", "rolled"])
            model[made] = functions[name if action == "call" else "same"](model[key]).copy()
            steps.append([action, key, made, name])
        else:
            if action == "mutate":
                functions["reverse_in_place"](model[key])
            elif action == "dispose":
                del model[key]
            steps.append([action, key])
    for key in model:
        get(key)
        steps.append(["dispose", key])
    return steps, expected


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("dtype", [dtype.name for dtype in NUMPY_DTYPES.values()])
def test_the_browser_agrees_with_numpy(js, dtype, seed):
    steps, expected = scenario(dtype, f"{dtype} {seed}")
    assert js(REPLAY, dtype=dtype, steps=steps, functions=FUNCTIONS) == expected
