"""Stamps a model with versions that the browser's engine knows, where its meaning stays."""

from .model import Model
from .protobuf import Message, integer

# Those of onnxruntime-web in package.json.
ENGINE_IR_VERSION, ENGINE_OPSET = 13, 26
# The newest whose changes have been read. Nearly all only add operators, attributes or types,
# which the engine refuses by itself.
KNOWN_IR_VERSION, KNOWN_OPSET = 14, 29
# The exceptions: operators whose results changed, each with the opset that changed them.
CHANGED = {
    "BitShift": 28,
    "HammingWindow": 29,
    "MeanVarianceNormalization": 29,
    "ScatterElements": 29,
    "ScatterND": 29,
}


class VersionError(Exception):
    """The model needs a newer engine."""


def opset_limit(model: Model) -> str:
    """What to tell the user if the engine fails on this model; nothing if it has the opset."""
    opset = _opset(model)
    if opset <= ENGINE_OPSET:
        return ""
    return (
        f"The model has opset {opset}, and the newest that this engine has is {ENGINE_OPSET}. "
        f"Export it for opset {ENGINE_OPSET} or older, or convert it with "
        f"onnx.version_converter.convert_version(model, {ENGINE_OPSET})."
    )


def restamped(model: Model, addition: bytes = b"") -> memoryview:
    """The model's bytes for the engine, followed by the fields in `addition`."""
    ir_version, opset = model.integer(1), _opset(model)
    if opset > KNOWN_OPSET:
        raise VersionError(opset_limit(model))
    for name, since in CHANGED.items():
        if opset >= since and name in model.operators:
            raise VersionError(f"{name} changed in opset {since}. {opset_limit(model)}")
    if ir_version > KNOWN_IR_VERSION:
        raise VersionError(
            f"The model has IR version {ir_version}, and the newest that runs here is "
            f"{KNOWN_IR_VERSION}. Set model.ir_version = {KNOWN_IR_VERSION} before saving it."
        )
    if ir_version > ENGINE_IR_VERSION:
        # Of a field that comes twice, the last counts.
        addition += integer(1, ENGINE_IR_VERSION)
    if not addition and opset <= ENGINE_OPSET:
        return model.data
    copy = memoryview(bytearray().join([model.data, addition]))
    for entry, version in _standard_opsets(Message(copy)):
        if version > ENGINE_OPSET:
            # Both numbers take one byte.
            entry[:] = bytes(entry).replace(integer(2, version), integer(2, ENGINE_OPSET))
    return copy


def _opset(model: Message) -> int:
    return max((version for _, version in _standard_opsets(model)), default=0)


def _standard_opsets(model: Message) -> list[tuple[memoryview, int]]:
    """Each import of ONNX's own operators, by the model or a local function, and its version."""
    views = model.views[8] + [view for each in model.children(25) for view in each.views[9]]
    entries = [(view, Message(view)) for view in views]
    return [(view, entry.integer(2)) for view, entry in entries if entry.text(1) in ("", "ai.onnx")]
