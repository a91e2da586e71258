"""The `mstensor` command."""

import argparse
import io
import json
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import mstensor

from .formats.files import read, write
from .formats.kinds import KINDS, detect_kind
from .formats.ms import ModelFile
from .formats.sources import load
from .formats.summary import summarise_model, summarise_tensors
from .formats.targets import replacing
from .ops.quantisation import dequantize, is_quantised
from .report import printable, render
from .tensor import Tensor


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            args.run(args)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would fail again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        _tell(f"{error.filename or getattr(args, 'output', args.file)}: {error.strerror or error}")
        return 1
    except (ValueError, TypeError, MemoryError) as error:
        _tell(f"{args.file}: {str(error) or 'out of memory'}")
        return 1
    for warning in caught:
        _tell(f"warning: {warning.message}")
    return 0


def _parser() -> argparse.ArgumentParser:
    source = argparse.ArgumentParser(add_help=False)
    source.add_argument("file", type=Path, help="a .ms model or a tensor file")
    source.add_argument("--kind", choices=KINDS, help="if neither content nor extension tells it")
    source.add_argument("--shape", type=_shape, help="of raw bytes, such as 1,3,48,48")
    source.add_argument("--dtype", help="of raw bytes, such as float32")
    parser = argparse.ArgumentParser(
        prog="mstensor", description="Inspect and convert tensor files and .ms models."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    inspect = commands.add_parser("inspect", parents=[source], help="list what a file holds")
    inspect.add_argument("--json", action="store_true", help="print JSON instead of a table")
    inspect.set_defaults(run=_inspect)
    convert = commands.add_parser("convert", parents=[source], help="write it as another kind")
    convert.add_argument(
        "output", type=Path, help="a .npy, .npz, .safetensors, .record, .raw, .bin or .onnx file"
    )
    convert.add_argument("--dequantize", action="store_true", help="write real values")
    convert.set_defaults(run=_convert)
    return parser


def _shape(text: str) -> list[int]:
    axes = text.strip("[]() ").lower().replace("x", " ").replace(",", " ").split()
    if not all(axis.isdecimal() for axis in axes):
        raise argparse.ArgumentTypeError(f"expected axes such as 1,3,48,48; got {text!r}")
    return [int(axis) for axis in axes]


def _inspect(args: argparse.Namespace) -> None:
    data = load(args.file)
    has_layout = args.shape is not None or args.dtype is not None
    kind = args.kind or detect_kind(data, args.file.name, has_layout)
    if kind == "ms" and not has_layout:
        summary = summarise_model(ModelFile(data))
    else:
        summary = summarise_tensors(_read(data, args), kind)
    print(json.dumps(summary, indent=2) if args.json else render(summary), flush=True)


def _convert(args: argparse.Namespace) -> None:
    if args.output.suffix.lower() == ".onnx":
        model = mstensor.to_onnx(args.file)
        with replacing(args.output) as file:
            file.write(model)
        return
    tensors = _read(load(args.file), args)
    if args.dequantize:
        tensors = [dequantize(each) if is_quantised(each) else each for each in tensors]
    write(tensors, args.output)


def _read(data: memoryview, args: argparse.Namespace) -> list[Tensor]:
    return read(data, filename=args.file.name, kind=args.kind, shape=args.shape, dtype=args.dtype)


def _tell(message: str) -> None:
    print(printable(f"mstensor: {message}"), file=sys.stderr)
