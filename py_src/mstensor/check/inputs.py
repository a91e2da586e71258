"""The inputs on the command line, as the arguments that a page would pass."""

# ruff: noqa: PTH110, PTH112, PTH113 (unlike Path, os.path takes a literal too long for a name)

import inspect
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..bridge.decode import Decoder
from ..bridge.handles import Handles
from ..bridge.hints import hints_for
from ..formats.files import read
from ..formats.kinds import detect_kind, kind_by_name
from ..tensor import Tensor
from . import CannotCheck

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")


def arguments_for(
    function: Callable[..., object], inputs: Sequence[str], layout: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """`layout` has the shape and dtype of the inputs that are raw bytes, if any was given."""
    args, kwargs, parameters = [], dict[str, Any](), set()
    with suppress(ValueError, NameError):
        parameters = set(inspect.signature(function).parameters)
    has_raw = any(kind_by_name(text) == "raw" for text in inputs)
    for text in inputs:
        keyword = None if os.path.exists(text) else re.fullmatch(r"(?s)([^\W\d]\w*)=(.*)", text)
        # Beside a .raw or .bin file, the layout is for that alone.
        is_raw = kind_by_name(text) == "raw" or not (has_raw or kind_by_name(text))
        try:
            value = _value(keyword[2] if keyword else text, layout if is_raw else {})
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise CannotCheck(f"{text}: {getattr(error, 'strerror', None) or error}") from error
        are_tensors = isinstance(value, dict) and set(map(type, value.values())) == {Tensor}
        if keyword or (are_tensors and value.keys() <= parameters):
            kwargs |= {keyword[1]: value} if keyword else value
        else:
            args.append(value)
    handles, (positional, named) = Handles(1), hints_for(function)
    decode = Decoder(handles, None, {}).value  # type: ignore[arg-type]
    try:
        return decode(_node(args, handles), positional), decode(_node(kwargs, handles), named)
    except (ValueError, TypeError) as error:
        raise CannotCheck(f"the inputs do not fit the function's annotations: {error}") from error


def _read_picture(path: Path) -> np.ndarray:
    try:
        images, image_ops = import_module("PIL.Image"), import_module("PIL.ImageOps")
    except ImportError:
        raise ValueError("reading a picture needs Pillow; run `pip install pillow`") from None
    with images.open(path) as stored:
        upright = image_ops.exif_transpose(stored)
        # A palette's numbers are not the picture's colours.
        is_plain = upright.mode in ("L", "RGB", "RGBA", "I;16")
        return np.array(upright if is_plain else upright.convert("RGB"))


def _value(text: str, layout: dict[str, Any]) -> Any:
    if os.path.isfile(text):
        return _from_file(Path(text), layout)
    file, _, name = text.rpartition(":")
    if os.path.isfile(file):
        tensors = {tensor.name: tensor for tensor in read(file)}
        if name not in tensors:
            raise ValueError(f"expected a tensor among {', '.join(tensors)}; got {name!r}")
        return tensors[name]
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if os.path.isdir(text):
            return text
        remedy = "A string needs its own quotes, as in '\"text\"'"
        raise ValueError(f"no such file, and not JSON ({error}). {remedy}") from None


def _from_file(path: Path, layout: dict[str, Any]) -> Any:
    if path.suffix.lower() == ".json":
        return json.loads(path.read_bytes())
    if path.suffix.lower() in _PICTURES:
        return Tensor(_read_picture(path), name=path.stem)
    if not (layout or kind_by_name(path.name)):
        with path.open("rb") as file:
            # Many formats are zip archives, so only its name makes one an .npz file.
            if detect_kind(memoryview(file.read(16)), "unknown.npz", False) == "npz":
                return path.as_posix()
    tensors = read(path, **layout)
    named = {tensor.name: tensor for tensor in tensors}
    return tensors[0] if len(tensors) == 1 else named if len(named) == len(tensors) else tensors


def _node(value: Any, handles: Handles) -> Any:
    """As the bridge's messages spell it, so that annotations act as they do in a page."""
    if isinstance(value, Tensor):
        handles.tensors[handle := handles.next_id()] = value
        return {"tensor": handle}
    if isinstance(value, dict):
        return {"dict": [[key, _node(item, handles)] for key, item in value.items()]}
    return [_node(item, handles) for item in value] if isinstance(value, list) else value
