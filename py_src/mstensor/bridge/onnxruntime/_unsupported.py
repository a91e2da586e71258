"""How everything that is missing says so."""

from typing import NoReturn


class UnsupportedError(AttributeError, NotImplementedError):
    """An AttributeError too, so that a script's `hasattr` finds the feature missing."""


def unsupported(what: str) -> NoReturn:
    raise UnsupportedError(f"{what} is not supported by mstensor's onnxruntime")
