"""Reads a model, and the files that hold its weights."""

import os
from pathlib import Path

from ._unsupported import unsupported
from .capi.onnxruntime_pybind11_state import NoSuchFile, _error


def read_model(source: object) -> tuple[memoryview, Path]:
    """The ONNX model's bytes, and the folder of its file."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.is_file():
            message = f"Load model from {path} failed: File doesn't exist. Pass it in `files`."
            raise _error(NoSuchFile, message)
        data, folder = memoryview(path.read_bytes()), path.parent
    else:
        try:
            # A Uint8Array from JavaScript comes as an array.
            data, folder = memoryview(source).cast("B"), Path()  # type: ignore[arg-type]
        except TypeError:
            raise TypeError(f"Unable to load from type '{type(source)}'") from None
    identifier = bytes(data[4:8])
    if identifier == b"ORTM":
        unsupported("the .ort format")
    if identifier == b"MSL2":
        # Only now, since importing it fetches it.
        from mstensor.translate import to_onnx

        data = memoryview(to_onnx(data))
    return data, folder


def read_weights(folder: Path, name: str) -> memoryview:
    folder = folder.resolve()
    file = (folder / name).resolve()
    if not (file.is_relative_to(folder) and file.is_file()):
        raise _error(NoSuchFile, f"The model's weights are in {name!r}, which is not in {folder}")
    return memoryview(file.read_bytes())
