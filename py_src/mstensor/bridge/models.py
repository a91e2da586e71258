"""The services behind `mstensor/ohos`; js/ohos/translator.ts is the other side."""

from collections.abc import Sequence

from ..dtypes import Array
from ..formats.ms import ModelFile
from ..translate.engine import Translation, can_resize, translate


def plan(file: Array) -> dict[str, object]:
    model = ModelFile(file.data)
    return _as_plan(model, translate(model))


def resized_plan(file: Array, shapes: Sequence[Sequence[int]]) -> dict[str, object] | None:
    model = ModelFile(file.data)
    return _as_plan(model, translate(model, shapes)) if can_resize(model, shapes) else None


def _as_plan(model: ModelFile, translation: Translation) -> dict[str, object]:
    # On an image smaller than its window, a pool is only right if it was translated for that size.
    has_pool = any("Pool" in node.type for node in model.nodes)
    has_dynamic_size = any(-1 in (port.shape or ())[1:] for port in translation.inputs)
    return {**vars(translation), "provisional": has_pool and has_dynamic_size}
