"""A model's inputs made from images and tensors, and a run packed for the list."""

from typing import Any

import numpy as np

from mstensor import Tensor
from mstensor.layers import described, fit_input

from .library import Ref, model_at, tensor_at
from .listing import dtype_name
from .scripting import call_of, spec_of
from .transfer import WritePiece, send_tensors, with_unique_names

_CHANNELS = {1: "GRAY", 3: "RGB", 4: "RGBA"}
# Mean and std, on the scale of 0 to 1.
_RANGES: dict[str, dict[str, Any]] = {
    "unit": {},
    "signed": {"mean": 0.5, "std": 0.5},
    "imagenet": {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]},
    "bytes": {"dtype": "uint8"},
}


def image_options(
    source: int, position: int, width: int, height: int, choices: dict[str, str]
) -> dict[str, Any]:
    """The options with which `fromImage` makes this input from an image of that size."""
    entry = model_at(source).file.inputs[position]
    shape, layout = entry.shape or (), choices["layout"]
    axes = dict(zip(layout, shape, strict=False))
    if len(shape) != 4 or axes["C"] not in (*_CHANNELS, -1):
        raise ValueError(
            f"input {entry.name!r} is {list(shape)}, and an image needs four axes in {layout} "
            "with 1, 3 or 4 channels; choose another layout, or a tensor"
        )
    target = {
        "width": axes["W"] if axes["W"] > 0 else width,
        "height": axes["H"] if axes["H"] > 0 else height,
    }
    options: dict[str, Any] = {"size": target, "fit": choices["fit"]}
    if choices["fit"] == "contain":
        options["pad"] = _numbers(choices["pad"], "padding", "114, 114, 114")
    options |= {"resample": choices["resample"], "antialias": choices["library"] == "Pillow"}
    channels = _CHANNELS.get(axes["C"], "RGB")
    options |= {"channels": choices["order"] if channels == "RGB" else channels, "format": layout}
    if choices["range"] == "custom":
        return options | {
            key: _numbers(choices[key], key, "0.5, 0.4, 0.4") for key in ("mean", "std")
        }
    return options | _RANGES[choices["range"]]


def _numbers(text: str, what: str, example: str) -> float | list[float]:
    try:
        numbers = [float(word) for word in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) not in (1, 3, 4):
        raise ValueError(
            f"expected the {what} as one number or one for each channel, such as {example}; "
            f"got {text!r}"
        )
    return numbers[0] if len(numbers) == 1 else numbers


def blank_input(source: int, position: int, random: bool) -> dict[str, Any]:
    """Zeros, or seeded values from 0 to 1. A dynamic axis gets length 1."""
    entry = model_at(source).file.inputs[position]
    shape = [1 if length < 0 else length for length in entry.shape or ()]
    values = np.random.default_rng(position).random(shape) if random else np.zeros(shape)
    is_whole = not entry.is_quantised and "float" not in dtype_name(entry.dtype)
    values = np.asarray(values.round()) if is_whole else values
    return given_input(source, position, Tensor(values)) | {"isWhole": is_whole}


def open_input(source: int, position: int, ref: Ref, layout: str | None) -> dict[str, Any]:
    return given_input(source, position, tensor_at(ref), layout)


def given_input(
    source: int, position: int, given: Tensor, layout: str | None = None
) -> dict[str, Any]:
    """The input, and the calls of `rt.ops` that make its values from `given`."""
    tensor, steps = fit_input(model_at(source).file.inputs[position], given, layout)
    return {"tensor": tensor, "spec": spec_of(tensor), "calls": list(map(call_of, steps))}


async def pack_run(
    source: int, inputs: list[Tensor], outputs: list[Tensor], write_piece: WritePiece
) -> list[dict[str, Any]]:
    """Sends inputs and outputs as the file describes them, and returns those descriptions."""
    entries = model_at(source).file.outputs
    results = [described(each.numpy(), entry) for each, entry in zip(outputs, entries, strict=True)]
    tensors = with_unique_names([*inputs, *results])
    await send_tensors(tensors, write_piece)
    return list(map(spec_of, tensors))
