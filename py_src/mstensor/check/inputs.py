"""The inputs on the command line, as the arguments that a page would pass."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..bridge.decode import Decoder
from ..bridge.handles import Handles
from ..bridge.hints import hints_for
from ..formats.files import read
from ..formats.kinds import kind_by_name
from ..tensor import Tensor
from .node import CannotCheck

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif")


class _Several(dict[str, Tensor]):
    """The tensors of one file."""


def arguments_for(
    function: Callable[..., object],
    inputs: Sequence[str],
    shape: Iterable[int] | None,
    dtype: str | None,
) -> tuple[list[Any], dict[str, Any]]:
    """`shape` and `dtype` describe the inputs that are raw bytes."""
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    parameters: set[str] = set()
    with suppress(ValueError, NameError):
        parameters = set(inspect.signature(function).parameters)
    for text in inputs:
        keyword = None if _is_file(text) else re.fullmatch(r"([^\W\d]\w*)=(.*)", text, re.DOTALL)
        try:
            value = _value(keyword[2] if keyword else text, shape, dtype)
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise CannotCheck(f"{text}: {getattr(error, 'strerror', None) or error}") from error
        if keyword:
            kwargs[keyword[1]] = value
        elif isinstance(value, _Several) and value.keys() <= parameters:
            kwargs |= value
        else:
            args.append(value)
    handles = Handles(1)
    no_buffers: Any = None
    decoder = Decoder(handles, no_buffers, {})
    positional, named = hints_for(function)
    try:
        return (
            decoder.value(_node(args, handles), positional),
            decoder.value(_node(kwargs, handles), named),
        )
    except (ValueError, TypeError) as error:
        raise CannotCheck(f"the inputs do not fit the function's annotations: {error}") from error


def _is_file(text: str) -> bool:
    try:
        return Path(text).exists() and not Path(text).is_dir()
    except OSError:  # A long literal is too long for a name.
        return False


def _value(text: str, shape: Iterable[int] | None, dtype: str | None) -> Any:
    if _is_file(text):
        return _from_file(Path(text), shape, dtype)
    file, _, name = text.rpartition(":")
    if _is_file(file):
        tensors = {tensor.name: tensor for tensor in read(file)}
        if name not in tensors:
            raise ValueError(f"expected a tensor among {', '.join(tensors)}; got {name!r}")
        return tensors[name]
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"no such file, and not JSON ({error}). A string needs its own quotes, as in '\"text\"'"
        ) from None


def _from_file(path: Path, shape: Iterable[int] | None, dtype: str | None) -> Any:
    if path.suffix.lower() == ".json":
        return json.loads(path.read_bytes())
    if path.suffix.lower() in _PICTURES:
        return _picture(path)
    is_raw = kind_by_name(path.name) in (None, "raw")
    tensors = read(path, shape=shape, dtype=dtype) if is_raw else read(path)
    if len(tensors) == 1:
        return tensors[0]
    named = _Several({tensor.name: tensor for tensor in tensors})
    return named if len(named) == len(tensors) else tensors


def _picture(path: Path) -> Tensor:
    try:
        images, image_ops = import_module("PIL.Image"), import_module("PIL.ImageOps")
    except ImportError:
        raise ValueError("reading a picture needs Pillow; run `pip install pillow`") from None
    with images.open(path) as stored:
        upright = image_ops.exif_transpose(stored)
        # A palette's numbers are not the picture's colours.
        is_plain = upright.mode in ("L", "RGB", "RGBA", "I;16")
        return Tensor(np.array(upright if is_plain else upright.convert("RGB")), name=path.stem)


def _node(value: Any, handles: Handles) -> Any:
    """As the bridge's messages spell it, so that annotations act as they do in a page."""
    if isinstance(value, Tensor):
        handle = handles.next_id()
        handles.tensors[handle] = value
        return {"tensor": handle}
    if isinstance(value, dict):
        return {"dict": [[key, _node(item, handles)] for key, item in value.items()]}
    return [_node(item, handles) for item in value] if isinstance(value, list) else value
