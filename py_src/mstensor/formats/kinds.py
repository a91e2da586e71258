"""Which kind of tensor file something is."""

from pathlib import PurePath

from ..errors import FormatError
from .refusals import preview

KINDS = ("npy", "npz", "safetensors", "record", "raw", "ms")
_EXTENSIONS = {f".{kind}": kind for kind in KINDS} | {".bin": "raw"}


def checked_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"expected a kind among {', '.join(KINDS)}; got {kind!r}")
    return kind


def kind_by_name(filename: str) -> str | None:
    return _EXTENSIONS.get(PurePath(filename).suffix.lower())


def detect_kind(data: memoryview, filename: str, has_layout: bool) -> str:
    """By content, else by extension. A shape or a dtype means raw bytes, whatever they hold."""
    named = kind_by_name(filename)
    if has_layout and named in (None, "raw"):
        return "raw"
    kind = _kind_by_content(data) or named
    if kind is None:
        raise FormatError(
            f"expected an .npy, .npz, .safetensors or .ms file, got {preview(data)}. Raw bytes "
            "need a shape and a dtype, and a record needs its kind; pickles, encrypted models and "
            "models in the 2020 schema (without the identifier MSL2) are not supported"
        )
    return kind


def _kind_by_content(data: memoryview) -> str | None:
    start = bytes(data[:9])
    if start.startswith(b"\x93NUMPY"):
        return "npy"
    if start[4:8] == b"MSL2":
        return "ms"
    # The upper half of the header's length, then the header's brace.
    if start[4:] == b"\0\0\0\0{":
        return "safetensors"
    return "npz" if start.startswith((b"PK\3\4", b"PK\5\6")) else None
