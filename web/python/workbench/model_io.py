"""A model's inputs made from images and tensors, and its outputs read as classes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mstensor import Format, Tensor, ops

from .library import Ref, is_quantised, model_at, tensor_as
from .listing import dtype_name
from .text import measure
from .transfer import WritePiece, send_tensors

_TOP_CLASSES = 5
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
    options: dict[str, Any] = {"size": target, "resample": choices["resample"]}
    if choices["fit"] == "crop":
        zoom = max(target["width"] / width, target["height"] / height)
        options["size"] = {"width": round(width * zoom), "height": round(height * zoom)}
        options["crop"] = target
    channels = _CHANNELS.get(axes["C"], "RGB")
    options |= {"channels": choices["order"] if channels == "RGB" else channels, "format": layout}
    if choices["range"] == "custom":
        return options | {key: _numbers(choices[key], key) for key in ("mean", "std")}
    return options | _RANGES[choices["range"]]


def _numbers(text: str, what: str) -> float | list[float]:
    try:
        numbers = [float(word) for word in text.strip("[]() ").replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) not in (1, 3, 4):
        raise ValueError(
            f"expected the {what} as one number or one for each channel, such as 0.5, 0.4, 0.4; "
            f"got {text!r}"
        )
    return numbers[0] if len(numbers) == 1 else numbers


def blank_input(source: int, position: int, random: bool) -> Tensor:
    """Zeros, or seeded values from 0 to 1. A dynamic axis gets length 1."""
    entry = model_at(source).file.inputs[position]
    shape = [1 if length < 0 else length for length in entry.shape or ()]
    values = np.random.default_rng(position).random(shape) if random else np.zeros(shape)
    if not entry.is_quantised and "float" not in dtype_name(entry.dtype):
        values = np.asarray(np.rint(values))
    return fit_input(source, position, Tensor(values))


def open_input(source: int, position: int, ref: Ref) -> Tensor:
    return fit_input(source, position, tensor_as(ref, True))


def fit_input(source: int, position: int, tensor: Tensor) -> Tensor:
    """In the input's shape and dtype. It adds or drops axes of length 1, and never moves data."""
    entry = model_at(source).file.inputs[position]
    shape = _fitted_shape(tensor.shape, entry.shape)
    if shape is None:
        raise ValueError(
            f"input {entry.name!r} needs shape {list(entry.shape or ())}, but "
            f"{repr(tensor.name) if tensor.name else 'the image'} is {list(tensor.shape)}; "
            "reshape or transpose it in Python"
        )
    values, dtype = tensor.numpy().reshape(shape), dtype_name(entry.dtype)
    if entry.is_quantised and values.dtype.name != dtype:
        real = Tensor(values.astype(np.float32), name=entry.name)
        return ops.quantize(real, entry.quant_params, entry.quant_axis, dtype)
    cast = ops.astype(Tensor(values, name=entry.name), dtype).numpy()
    if cast.dtype.kind != "f" and not np.array_equal(cast, values):
        raise ValueError(
            f"input {entry.name!r} is {dtype}, which cannot hold these {values.dtype} values"
        )
    return Tensor(cast, name=entry.name, format=tensor.format if shape == tensor.shape else -1)


def _fitted_shape(given: tuple[int, ...], wanted: Sequence[int] | None) -> tuple[int, ...] | None:
    if wanted is None:
        return given
    if min(wanted, default=0) >= 0:
        same = [n for n in given if n != 1] == [n for n in wanted if n != 1]
        # Raw input files are flat.
        return tuple(wanted) if same or given == (math.prod(wanted),) else None
    shape = (1,) * (len(wanted) - len(given)) + given
    fits = len(shape) == len(wanted) and all(
        length in (-1, found) for length, found in zip(wanted, shape, strict=True)
    )
    return shape if fits else None


async def pack_run(
    source: int, inputs: list[Tensor], outputs: list[Tensor], write_piece: WritePiece
) -> list[str]:
    """Sends inputs and outputs with the file's quant params, which MSTensor upstream lacks."""
    described = [
        Tensor(
            tensor,
            name=entry.name,
            format=tensor.format if len(tensor.shape) == 4 else Format.DEFAULT_FORMAT,
            quant_params=entry.quant_params if entry.is_quantised else (),
            quant_axis=entry.quant_axis if entry.is_quantised else None,
        )
        for entry, tensor in zip(model_at(source).file.outputs, outputs, strict=True)
    ]
    return await send_tensors([*inputs, *described], write_piece)


def top_classes(ref: Ref) -> list[dict[str, Any]]:
    """The highest scores of an output that is one vector of them; of any other, none."""
    values = tensor_as(ref, True).numpy()
    # Wider integers are indices or counts, not scores.
    if values.dtype.kind != "f" and values.dtype not in (np.int8, np.uint8):
        return []
    scores = values.squeeze().astype(np.float64)
    if scores.ndim != 1 or not scores.size or not np.isfinite(scores).all():
        return []
    low, high = scores.min(), scores.max()
    # Quantised probabilities add up only roughly.
    slack = 0.05 if is_quantised(tensor_as(ref, False)) else 0.005
    are_probabilities = low >= 0 and abs(scores.sum() - 1) < slack
    shares = scores if are_probabilities else (scores - low) / (high - low or 1)
    return [
        {
            "index": int(index),
            "score": f"{scores[index]:.1%}" if are_probabilities else measure(scores[index]),
            "share": float(shares[index]),
        }
        for index in np.argsort(-scores, kind="stable")[:_TOP_CLASSES]
    ]
