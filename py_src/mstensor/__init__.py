"""NumPy tensors behind OpenHarmony's MSTensor interface, the same on a desktop and in Pyodide.

>>> x = mstensor.Tensor(np.ones((2, 3), np.float32), name="x")
>>> data = mstensor.write(x, kind="safetensors")
>>> mstensor.read(data)[0].shape
(2, 3)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .dtypes import DataType, Format
from .errors import FormatError
from .quant_param import QuantParam
from .tensor import Tensor

if TYPE_CHECKING:
    from . import ops, tizen
    from . import testing as testing
    from .formats.files import read, write
    from .formats.ms import ModelFile
    from .formats.record import TensorRecord
    from .translate import to_onnx

__all__ = [
    "DataType",
    "Format",
    "FormatError",
    "ModelFile",
    "QuantParam",
    "Tensor",
    "TensorRecord",
    "ops",
    "read",
    "tizen",
    "to_onnx",
    "write",
]

# Imported on first use, since every import here is paid for when a page starts.
_LAZY_MODULES = ("ops", "testing", "tizen")
_LAZY_NAMES = {
    "ModelFile": ".formats.ms",
    "TensorRecord": ".formats.record",
    "read": ".formats.files",
    "to_onnx": ".translate",
    "write": ".formats.files",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return import_module(f".{name}", __name__)
        if name in _LAZY_NAMES:
            return getattr(import_module(_LAZY_NAMES[name], __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
