"""The last step of an SSD detector: decoding its boxes and keeping the best."""

import math
from collections.abc import Sequence

import numpy as np

from ...errors import FormatError
from ..arithmetic import apply, cast, floats
from ..dims import agree
from ..graph import FLOAT, INT64, Value, emit
from ..layout import reshape, transpose, unsqueeze
from ..registry import flag, ignored, integer, operator, real, reals
from ..vectors import join, size_of
from .reductions import top
from .slicing import slice_axes


@operator(
    "DetectionPostProcess",
    format=ignored(),
    input_size=ignored(),
    scale=reals(),
    nms_iou_threshold=real(),
    nms_score_threshold=real(),
    max_detections=integer(),
    detections_per_class=integer(),
    max_classes_per_detection=integer(),
    num_classes=integer(),
    use_regular_nms=flag(),
    out_quantized=ignored(),
)
def detect(
    encoded: Value,
    scores: Value,
    anchors: Value,
    *,
    scale: Sequence[float],
    nms_iou_threshold: float,
    nms_score_threshold: float,
    max_detections: int,
    detections_per_class: int,
    max_classes_per_detection: int,
    num_classes: int,
    use_regular_nms: bool,
) -> list[Value]:
    """Boxes, classes and scores, each filled up with zeros, and their count."""
    agree([3, encoded.rank, scores.rank], "the ranks of the boxes and the scores")
    agree([4, encoded.shape[2], len(scale)], "the counts of a box's coordinates and scales")
    agree([1, encoded.shape[0], scores.shape[0]], "the batch and 1")
    agree([encoded.shape[1], scores.shape[1]], "the counts of boxes and scores")
    columns, listed = scores.shape[2], scores.graph.integers
    if columns is None or not 0 < num_classes <= columns:
        raise FormatError(f"expected scores for {num_classes} classes, got {list(scores.shape)}")
    if min(max_detections, max_classes_per_detection) < 1:
        raise FormatError("expected max_detections and max_classes_per_detection from 1 up")
    boxes = _corners(reshape(floats(encoded), [-1, 4]), reshape(floats(anchors), [-1, 4]), scale)
    # The background's scores come first.
    scores = _columns(reshape(floats(scores), [-1, columns]), columns - num_classes, columns)

    def suppress(candidates: Value, limit: int) -> Value:
        """The class and the box of each that is kept. On a device, the threshold itself passes."""
        least = np.nextafter(np.float32(nms_score_threshold), np.float32(-math.inf))
        thresholds = [np.array([each], FLOAT) for each in (nms_iou_threshold, least)]
        inputs = [unsqueeze(boxes, [0]), unsqueeze(transpose(candidates, (1, 0)), [0])]
        inputs += [listed([limit]), *map(scores.graph.constant, thresholds)]
        return _columns(emit("NonMaxSuppression", inputs, (None, 3), dtype=INT64), 1, 3)

    if use_regular_nms:
        kept = suppress(scores, detections_per_class)
        found = emit("GatherND", [transpose(scores, (1, 0)), kept], [None])
        found, order = top(found, apply("Min", size_of(found, 0), max_detections), 0)
        classes, places = (_columns(_rows(kept, order), at, at + 1) for at in (0, 1))
    else:
        each_box = min(max_classes_per_detection, num_classes)
        best, best_classes = top(scores, listed([each_box]), 1)
        kept = _columns(suppress(_columns(best, 0, 1), max_detections), 1, 2)
        found, classes = _rows(best, kept), _rows(best_classes, kept)
        places = emit("Tile", [kept, listed([1, each_box])], (None, each_box))
    total, count = max_detections * max_classes_per_detection, size_of(reshape(found, [-1]), 0)

    def filled(x: Value, *row: int) -> Value:
        pads = [listed([0] * (len(row) + 1)), apply("Sub", listed([total]), count)]
        amounts = join([*pads, listed([0] * len(row))])
        return unsqueeze(emit("Pad", [reshape(x, [-1, *row]), amounts], (total, *row)), [0])

    return [
        filled(_rows(boxes, places), 4),
        filled(cast(classes, FLOAT)),
        filled(found),
        cast(count, FLOAT),
    ]


def _corners(encoded: Value, anchors: Value, scale: Sequence[float]) -> Value:
    """From y, x, height and width, relative to the anchors, to top, left, bottom and right."""
    height, width, x, y = scale
    encoded = apply("Div", encoded, encoded.graph.constant(np.array([y, x, height, width], FLOAT)))
    sizes = _columns(anchors, 2, 4)
    centres = apply("Add", apply("Mul", _columns(encoded, 0, 2), sizes), _columns(anchors, 0, 2))
    halves = apply("Mul", apply("Mul", apply("Exp", _columns(encoded, 2, 4)), 0.5), sizes)
    return join([apply("Sub", centres, halves), apply("Add", centres, halves)], 1)


def _columns(x: Value, begin: int, end: int) -> Value:
    listed = x.graph.integers
    return slice_axes(x, listed([begin]), listed([end]), [1], listed([1]))


def _rows(x: Value, places: Value) -> Value:
    return emit("Gather", [x, places], (*places.shape, *x.shape[1:]))
