"""Translated models give what the real MindSpore Lite gave."""

import json
import re

import onnx
import pytest

from mstensor.formats.ms import ModelFile
from mstensor.translate import to_onnx
from mstensor.translate.engine import translate
from mstensor.translate.registry import OPERATORS
from tests.model_cases import own_cases, public_cases
from tests.paths import DATA, ROOT, needs_public
from tests.unit.translate.running import run

CASES = [*own_cases(), *public_cases()]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def fits(shape, array):
    return len(shape) == array.ndim and all(
        length in (-1, found) for length, found in zip(shape, array.shape, strict=True)
    )


def described(value):
    return [
        dim.dim_value if dim.HasField("dim_value") else -1
        for dim in value.type.tensor_type.shape.dim
    ]


def needs_no_resize(case):
    declared = [entry.shape or () for entry in ModelFile(case.model).inputs]
    return all(map(fits, declared, case.inputs))


@pytest.mark.parametrize("case", list(filter(needs_no_resize, CASES)), ids=lambda case: case.name)
def test_the_file_as_it_is(case):
    model = ModelFile(case.model)
    translated = to_onnx(case.model)
    case.check(run(translated, case.inputs))
    graph = onnx.load_from_string(translated).graph
    assert [port.name for port in graph.input] == [entry.name for entry in model.inputs]
    assert [port.name for port in graph.output] == [entry.name for entry in model.outputs]
    assert list(map(described, graph.input)) == [list(entry.shape or ()) for entry in model.inputs]
    for port, entry in zip(graph.output, model.outputs, strict=True):
        if entry.shape and -1 not in entry.shape:
            assert described(port) == list(entry.shape)


@each_case
def test_with_the_shapes_of_the_run(case):
    model, shapes = ModelFile(case.model), [array.shape for array in case.inputs]
    translation = translate(model, shapes)
    for port, shape in zip(translation.inputs, shapes, strict=True):
        assert all(not each or n in each for n, each in zip(shape, port.lengths, strict=True))
    case.check(run(translation.onnx, case.inputs))
    for port, expected in zip(translation.outputs, case.outputs, strict=True):
        assert fits(port.shape, expected)
        assert port.dtype.name == f"NUMBER_TYPE_{expected.dtype.name.upper()}"


@each_case
def test_with_dynamic_axes(case):
    model = ModelFile(case.model)
    # Lists of parameters, weights and rows of coordinates need a fixed length.
    shapes = [
        array.shape if array.ndim < 2 or entry.name.startswith("fixed") else [-1] * array.ndim
        for entry, array in zip(model.inputs, case.inputs, strict=True)
    ]
    translation = translate(model, shapes)
    case.check(run(translation.onnx, case.inputs))


def test_ports_are_as_the_runtime_reports_them():
    for name, entry in json.loads((DATA / "ops/index.json").read_text())["models"].items():
        translation = translate(ModelFile(DATA / "ops" / f"{name}.ms"))
        ports = (*translation.inputs, *translation.outputs)
        assert [(port.name, port.dtype, port.format) for port in ports] == [
            (tensor["name"], tensor["dtype_value"], tensor["format_value"])
            for tensor in entry["inputs"] + entry["outputs"]
        ], name


def test_the_manual_names_each_operator_without_a_recording():
    recorded = {node.type for case in own_cases() for node in ModelFile(case.model).nodes}
    section = (ROOT / "docs/operators.md").read_text().split("### Without a recording")[1]
    assert set(re.findall(r"`(\w+)`", section.split("\n#")[0])) == set(OPERATORS) - recorded


def test_only_runs_after_a_resize_need_one():
    assert all("resized" in case.name for case in CASES if not needs_no_resize(case))


@needs_public
def test_the_public_models_are_among_the_cases():
    assert len(public_cases()) == 16
