"""What a session tells of its model."""

from dataclasses import dataclass

from mstensor.onnx.model import Model, mapping

_NO_VERSION = 2**63 - 1


@dataclass(frozen=True)
class NodeArg:
    """An input or output. In `shape`, a dynamic axis is its name, or None."""

    name: str
    type: str
    shape: list[int | str | None]


class ModelMetadata:
    """What `InferenceSession.get_modelmeta` gives."""

    def __init__(self, model: Model) -> None:
        self.producer_name = model.text(2)
        self.domain = model.text(4)
        self.version = model.integer(5, _NO_VERSION)
        self.description = model.text(6)
        self.custom_metadata_map = mapping(model, 14)
        self.graph_name = model.graph.text(2)
        self.graph_description = model.graph.text(10)
