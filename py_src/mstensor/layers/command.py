"""`mstensor compare`: two models on one input, layer by layer."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import mstensor

from ..formats.input_layout import layout_of
from ..formats.kinds import detect_kind
from ..formats.ms import ModelFile, TensorEntry
from ..formats.refusals import naming
from ..formats.sources import load
from ..formats.weights import type_name
from ..report import printable
from ..tensor import Tensor
from .activations import Activation, activations, with_every_output
from .inputs import LAYOUTS, counterparts, fit_input
from .similarity import HEADINGS, LayerComparison, compare_layers

_TEXT_COLUMNS = ("layer", "operator")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, help="a .ms model, such as the float original")
    parser.add_argument("second", type=Path, help="another version of it, such as its int8 twin")
    parser.add_argument(
        "inputs",
        type=Path,
        nargs="+",
        metavar="INPUT",
        help="tensor files, or raw bytes of the first model's dtype, in the order of its inputs",
    )
    parser.add_argument("--layout", choices=LAYOUTS, help="of the inputs, if not the model's")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Prints the table. A message names the file that it is about."""
    engine = _engine()
    first, second = _model(args.first), _model(args.second)
    positions = counterparts(first, second)
    inputs = _inputs(first, args.inputs, args.layout)
    with naming(str(args.second)):
        same = [
            fit_input(entry, inputs[position])[0]
            for entry, position in zip(second.inputs, positions, strict=True)
        ]
    layers = _run(engine, args.first, inputs), _run(engine, args.second, same)
    print(_table(compare_layers(*layers)), flush=True)


def _engine() -> Any:
    try:
        return import_module("onnxruntime")
    except ModuleNotFoundError:
        raise ValueError(
            "compare needs onnxruntime to run models: pip install onnxruntime"
        ) from None


def _model(path: Path) -> ModelFile:
    with naming(str(path)):
        return ModelFile(path)


def _inputs(model: ModelFile, paths: Sequence[Path], layout: str | None) -> list[Tensor]:
    given: list[tuple[Path, Tensor | memoryview]] = []
    for path in paths:
        with naming(str(path)):
            data = load(path)
            is_raw = _is_raw(data, path)
            given += [(path, each) for each in ([data] if is_raw else mstensor.read(path))]
    names = [entry.name for entry in model.inputs]
    named = [pair for name in names for pair in given if getattr(pair[1], "name", None) == name]
    if [getattr(each, "name", None) for _, each in named] == names:
        given = named
    elif len(given) != len(names):
        raise ValueError(f"expected a tensor for each of the inputs {names}, got {len(given)}")
    inputs = []
    for entry, (path, each) in zip(model.inputs, given, strict=True):
        with naming(str(path)):
            tensor = each if isinstance(each, Tensor) else _flat(each, entry)
            inputs.append(fit_input(entry, tensor, layout)[0])
        if len(tensor.shape) == 1 and layout_of(entry) and not layout:
            print(printable(f"{path} is flat, and is read as {layout_of(entry)}; see --layout."))
    return inputs


def _is_raw(data: memoryview, path: Path) -> bool:
    try:
        return detect_kind(data, path.name, False) == "raw"
    except mstensor.FormatError:
        return True


def _flat(data: memoryview, entry: TensorEntry) -> Tensor:
    dtype = np.dtype(type_name(entry.dtype))
    if len(data) % dtype.itemsize:
        raise ValueError(
            f"expected a tensor file such as .npy, or raw {dtype} values, for {entry.name!r}; "
            f"got {len(data)} bytes of neither"
        )
    return Tensor(np.frombuffer(data, dtype).copy())


def _run(engine: Any, path: Path, inputs: Sequence[Tensor]) -> list[Activation]:
    with naming(str(path)):
        onnx = mstensor.to_onnx(with_every_output(path))
        options = engine.SessionOptions()
        options.log_severity_level = 4
        try:
            session = engine.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
            ports = zip(session.get_inputs(), inputs, strict=True)
            outputs = session.run(None, {port.name: tensor.numpy() for port, tensor in ports})
        # The engine's errors share no narrower class.
        except Exception as error:
            raise ValueError(f"the model failed on these inputs: {error}") from error
        return activations(path, outputs)


def _table(comparison: LayerComparison) -> str:
    rows = [HEADINGS, *(tuple(map(printable, match.cells)) for match in comparison.matches)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if heading in _TEXT_COLUMNS else cell.rjust(width)
            for cell, width, heading in zip(row, widths, HEADINGS, strict=True)
        )
        for row in rows
    ]
    return "\n".join([*lines, "", printable(comparison.summary)])
