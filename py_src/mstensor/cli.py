"""The `mstensor` command."""

import argparse
import io
import json
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from pathlib import Path

import mstensor

from .declarations import command as declarations
from .formats.files import kind_to_write, lost_scales, read, read_parts, write, write_with_metadata
from .formats.kinds import KINDS, detect_kind
from .formats.left_out import LeftOut, listed, readable
from .formats.ms import ModelFile, readable_constants
from .formats.safetensors import foreign_metadata
from .formats.sources import load
from .formats.summary import summarise_model, summarise_tensors
from .formats.targets import replacing
from .layers import command as compare
from .ops.metadata import with_quant_params
from .ops.quantisation import dequantize, is_quantised
from .report import printable, render


def main(argv: Sequence[str] | None = None) -> int:
    args = _parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            status: int = args.run(args) or 0
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would fail again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        file = error.filename or vars(args).get("output") or vars(args).get("file")
        _tell(error.strerror or str(error), file)
        return 1
    except (ValueError, TypeError, MemoryError) as error:
        _tell(str(error) or "out of memory", vars(args).get("file"))
        return 1
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        _tell(f"warning: {message}")
    return status


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    args, others = parser.parse_known_args(argv)
    # argparse stops collecting inputs at the first option, and takes -1e3 for one.
    if "inputs" in args and not any(other.startswith("--") for other in others):
        args.inputs += others
    elif others and args.run is not _build:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    return args


def _parser() -> argparse.ArgumentParser:
    raw = argparse.ArgumentParser(add_help=False)
    raw.add_argument("--shape", type=_shape, help="of raw bytes, such as 1,3,48,48")
    raw.add_argument("--dtype", help="of raw bytes, such as float32")
    source = argparse.ArgumentParser(add_help=False, parents=[raw])
    source.add_argument("file", type=Path, help="a .ms model or a tensor file")
    source.add_argument("--kind", choices=KINDS, help="if neither content nor extension tells it")
    parser = argparse.ArgumentParser(
        prog="mstensor",
        description="Tools for tensor files, .ms models and Python that runs in a page.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    inspect = commands.add_parser("inspect", parents=[source], help="list what a file holds")
    inspect.add_argument("--json", action="store_true", help="print JSON instead of a table")
    inspect.set_defaults(run=_inspect)
    convert = commands.add_parser("convert", parents=[source], help="write it as another kind")
    convert.add_argument(
        "output", type=Path, help="a .npy, .npz, .safetensors, .record, .raw, .bin or .onnx file"
    )
    values = convert.add_mutually_exclusive_group()
    values.add_argument("--dequantize", action="store_true", help="write real values")
    values.add_argument(
        "--drop-quant-params",
        action="store_true",
        help="write a quantised tensor's integers without their scale",
    )
    convert.add_argument(
        "--skip-unreadable", action="store_true", help="leave out what no tensor can hold"
    )
    convert.set_defaults(run=_convert)
    types = commands.add_parser("types", help="write a Python module's types for TypeScript")
    types.add_argument("file", type=Path, help="a .py file or a package's folder; it is not run")
    types.add_argument("output", type=Path, nargs="?", help="a .d.ts file; by default, print it")
    types.set_defaults(run=declarations.run)
    build = commands.add_parser("build", help="ship a module to a web app", add_help=False)
    build.set_defaults(run=_build)
    compare.add_arguments(
        commands.add_parser("compare", help="find the layer where two models part ways")
    )
    _add_check(
        commands.add_parser(
            "check",
            parents=[raw],
            help="run a function here and in the page's runtime, and compare the results",
            epilog="The exit status is 0 if they are the same, 1 if not, 2 if it could not run.",
        )
    )
    return parser


def _add_check(check: argparse.ArgumentParser) -> None:
    check.add_argument("target", metavar="FILE.py:FUNCTION", help="or PACKAGE:FUNCTION")
    check.add_argument(
        "inputs",
        nargs="*",
        default=[],
        metavar="INPUT",
        help="a file, FILE:TENSOR or a JSON literal; NAME=INPUT passes it by keyword",
    )
    check.add_argument("--rtol", type=float, help="the relative tolerance; by default, by dtype")
    check.add_argument("--atol", type=float, help="the absolute tolerance")
    check.add_argument("--assets", type=Path, metavar="DIR", help="the npm package's dist folder")
    check.add_argument(
        "--package", action="append", help="a wheel or package to install in the runtime"
    )
    check.set_defaults(run=_check)


def _shape(text: str) -> list[int]:
    axes = text.strip("[]() ").lower().replace("x", " ").replace(",", " ").split()
    if not all(axis.isdecimal() for axis in axes):
        raise argparse.ArgumentTypeError(f"expected axes such as 1,3,48,48; got {text!r}")
    return [int(axis) for axis in axes]


def _inspect(args: argparse.Namespace) -> None:
    data = load(args.file)
    if _is_model(data, args):
        summary = summarise_model(ModelFile(data))
    else:
        layout = {"shape": args.shape, "dtype": args.dtype}
        tensors = read(data, filename=args.file.name, kind=args.kind, **layout)
        summary = summarise_tensors(tensors, _kind(data, args))
    print(json.dumps(summary, indent=2) if args.json else render(summary), flush=True)


def _convert(args: argparse.Namespace) -> None:
    if args.output.suffix.lower() == ".onnx":
        model = mstensor.to_onnx(args.file)
        with replacing(args.output) as file:
            file.write(model)
        return
    kind, data = kind_to_write(None, args.output.name), load(args.file)
    parts = (
        readable_constants(data)
        if _is_model(data, args)
        else read_parts(data, args.file.name, args.kind, args.shape, args.dtype)
    )
    metadata = foreign_metadata(data) if _kind(data, args) == "safetensors" else {}
    # "format" says only which framework wrote the file.
    if kind != "safetensors" and (keys := sorted(metadata.keys() - {"format"})):
        reason = "only .safetensors keeps it"
        parts = [*parts, *(LeftOut(f"the metadata {key[:80]!r}", reason) for key in keys)]
    tensors = readable(parts, args.file.name)
    others = [part for part in parts if isinstance(part, LeftOut)]
    if others and not args.skip_unreadable:
        raise ValueError(f"{listed(others)}. To convert the rest, add --skip-unreadable")
    if args.dequantize:
        tensors = [dequantize(each) if is_quantised(each) else each for each in tensors]
    elif args.drop_quant_params:
        tensors = [with_quant_params(each, []) for each in tensors]
    if lost := lost_scales(tensors, kind):
        raise ValueError(
            f"{lost}. Convert to .safetensors, which keeps them, or add --dequantize for real "
            "values, or --drop-quant-params for the bare integers"
        )
    if metadata and kind == "safetensors":
        write_with_metadata(tensors, args.output, metadata)
    else:
        write(tensors, args.output)


def _build(args: argparse.Namespace) -> int:
    _tell("build needs Node; run `npx mstensor build ...` in your app")
    return 2


def _check(args: argparse.Namespace) -> int:
    if sys.platform == "emscripten":
        _tell(
            "check compares with a desktop's Python; pip install mstensor's wheel, and run it there"
        )
        return 2
    from .check import CannotCheck
    from .check.command import run

    try:
        return run(args)
    except CannotCheck as error:
        _tell(f"cannot check: {error}")
    except Exception:
        # Left alone, Python would exit with 1, which says that the results differ.
        traceback.print_exc()
    return 2


def _has_layout(args: argparse.Namespace) -> bool:
    return args.shape is not None or args.dtype is not None


def _kind(data: memoryview, args: argparse.Namespace) -> str:
    return args.kind or detect_kind(data, args.file.name, _has_layout(args))


def _is_model(data: memoryview, args: argparse.Namespace) -> bool:
    return bool(data) and _kind(data, args) == "ms" and not _has_layout(args)


def _tell(message: str, file: object = None) -> None:
    subject = f"{file}: " if file else ""
    print(printable(f"mstensor: {subject}{message}"), file=sys.stderr)
