"""ONNX Runtime's Python interface, for inference, on the engine of mstensor's model host.

>>> import onnxruntime
>>> session = onnxruntime.InferenceSession("model.onnx")
>>> (scores,) = session.run(None, {session.get_inputs()[0].name: batch})
"""

from typing import NoReturn

from mstensor.bridge.engine_import import running_engine

from ._metadata import ModelMetadata, NodeArg
from ._options import ExecutionMode, GraphOptimizationLevel, RunOptions, SessionOptions
from ._session import InferenceSession, get_available_providers
from ._unsupported import unsupported

__all__ = [
    "ExecutionMode",
    "GraphOptimizationLevel",
    "InferenceSession",
    "ModelMetadata",
    "NodeArg",
    "RunOptions",
    "SessionOptions",
    "get_available_providers",
    "get_device",
    "set_default_logger_severity",
]
# That of onnxruntime-web in package.json, as in METADATA beside this file.
__version__ = "1.31.1"

running_engine()


def get_device() -> str:
    """Always "CPU"."""
    return "CPU"


def set_default_logger_severity(severity: int) -> None:
    """Has no effect: the engine logs nothing, and its faults are exceptions."""


def __getattr__(name: str) -> NoReturn:
    unsupported(f"onnxruntime.{name}")
