"""Whatever a file holds, translating it ends in a valid model or in FormatError."""

import math
import random

import numpy as np
import onnx
import pytest

from mstensor import FormatError, to_onnx
from tests.ms_builder import SCHEMA, Builder
from tests.oracles.built_models import MODELS, f32
from tests.paths import DATA

NUMBERS = [0, 1, -1, 2, 3, 4, -2, -5, 7, 33, 65, 2**16, 2**31 - 1, -(2**31)]
DTYPES = ["float32", "int32", "int32", "int64", "bool", "uint8", "float16", "uint64"]


def translate_or_refuse(model):
    try:
        translated = to_onnx(model)
    except FormatError:
        return False
    onnx.checker.check_model(translated)
    return True


def odd_shape(rng):
    return tuple(rng.choice([0, 1, 1, 2, 3, 4]) for _ in range(rng.randrange(6)))


def odd_constant(rng, shape):
    if shape is None or not all(0 <= each < 99 for each in shape) or rng.random() < 0.4:
        shape = odd_shape(rng)
    array = np.array(rng.choices(NUMBERS, k=math.prod(shape)), np.float64).reshape(shape)
    with np.errstate(all="ignore"):
        return (array * rng.choice([1, 1, 1, 0.5, np.inf])).astype(rng.choice(DTYPES))


def odd_attribute(rng, kind):
    if kind.startswith("["):
        return [rng.choice(NUMBERS) for _ in range(rng.choice([0, 1, 2, 2, 4]))]
    choices = {"s": ["", "?"], "?": [False, True], "b": range(-1, 5), "f": [0, -1, np.nan, 3e38]}
    return rng.choice(choices.get(kind, NUMBERS)) if kind not in ("unused", "rows") else None


def mutated(seed):
    """One node of a sound model, with odd attributes, inputs or outputs."""
    rng, b = random.Random(seed), Builder()
    rng.choice(list(MODELS.values()))(b)
    node = rng.choice(b.nodes)
    _, op, inputs, outputs, _, attributes = node
    b.nodes = [
        each for each in b.nodes if each is node or each[3][0].index in [x.index for x in inputs]
    ]
    for _ in range(rng.randint(1, 3)):
        at, fields = rng.randrange(len(inputs)), SCHEMA[op][1]
        match rng.randrange(7):
            case 0 | 1 if fields:
                key = rng.choice(list(fields))
                attributes[key] = odd_attribute(rng, fields[key])
            case 2 | 3:
                inputs[at] = b.constant(odd_constant(rng, inputs[at].shape))
            case 4:
                shape = inputs[at].shape if rng.random() < 0.5 else None
                shape = [rng.choice([each, each, -1, 2**20]) for each in shape or odd_shape(rng)]
                inputs[at] = b.input(np.zeros((), rng.choice(DTYPES)), shape=shape)
            case 5:
                inputs[at] = b.node("Squeeze", b.input(f32(1), shape=(-1, 2)))
            case _:
                rng.choice([inputs, outputs]).append(rng.choice(b.tensors))
    b.outputs = outputs
    return b.to_bytes()


def test_odd_nodes():
    outcomes = [translate_or_refuse(mutated(seed)) for seed in range(300)]
    assert 0 < sum(outcomes) < len(outcomes)


@pytest.mark.parametrize(
    "name",
    [
        "ops/dynamic_shape_math",
        "ops/deconv_basic",
        "ops/old_opset",
        "ops/topk",
        "quantised/tflite_attention",
    ],
)
def test_damaged_bytes(name):
    sound, rng = (DATA / f"{name}.ms").read_bytes(), random.Random(name)
    outcomes = []
    for _ in range(60):
        damaged = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(8, len(damaged))] = rng.choice([0, 1, 4, 127, 128, 255])
        outcomes.append(translate_or_refuse(damaged))
    assert 0 < sum(outcomes) < len(outcomes)
