"""A float model, its int8 twin from the real converter, and that twin with one scale spoiled."""

import struct

import numpy as np

from mstensor import ModelFile
from tests.paths import DATA

QUANTISED = DATA / "quantised"
FLOAT, INT8 = QUANTISED / "twin_float.ms", QUANTISED / "twin_int8.ms"
QUANTISED_INPUT = QUANTISED / "tflite_classifier_int8_ports.ms"


def twin_input():
    return np.load(QUANTISED / "twin_int8.npz")["run0.in0"]


def spoiled(layer, factor=1 / 8):
    """The twin's bytes, with the scale of that layer's output multiplied."""
    data = INT8.read_bytes()
    (entry,) = (entry for entry in ModelFile(data).tensors if entry.name == layer)
    scale = entry.quant_params[0].scale
    return data.replace(struct.pack("<d", scale), struct.pack("<d", scale * factor))
