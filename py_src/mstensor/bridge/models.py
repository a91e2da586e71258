"""The services behind `mstensor/ohos`; js/ohos/translator.ts is the other side."""

from collections.abc import Sequence

from ..dtypes import Array
from ..formats.ms import ModelFile
from ..tensor import Tensor
from ..translate.engine import can_resize, translate
from ..translate.external import ExternalData


def ready() -> None:
    """Calling this imports the translator."""


def plan(file: Array, shapes: Sequence[Sequence[int]] | None = None) -> dict[str, object] | None:
    """For the file's own input shapes, or for these; None if `resize` refuses them."""
    model, external = ModelFile(file.data), ExternalData(file)
    if shapes is not None and not can_resize(model, shapes):
        return None
    translation = translate(model, shapes, external)
    # On an image smaller than its window, a pool is only right if it was translated for that size.
    has_pool = any("Pool" in node.type for node in model.nodes)
    has_dynamic_size = any(-1 in (port.shape or ())[1:] for port in translation.inputs)
    return {
        **vars(translation),
        # JavaScript has the file already. Tensors cross without a copy.
        "weights": [Tensor(each) for each in external.files[1:]],
        "provisional": has_pool and has_dynamic_size,
    }
