"""`mstensor types`."""

import argparse
import sys

from ..formats.targets import replacing
from .interface import declarations_for

# The runtime's Python, whose syntax a desktop's may not know yet.
_NEWEST_SYNTAX = (3, 14)


def run(args: argparse.Namespace) -> None:
    # Arguments in the wrong order must not cost anyone their Python.
    if args.output and args.output.suffix not in (".ts", ".mts", ".cts"):
        raise ValueError(f"expected an output such as pipeline.d.ts, got {args.output}")
    try:
        text = declarations_for(args.file)
    except SyntaxError as error:
        is_older = sys.version_info < _NEWEST_SYNTAX
        hint = "; for newer syntax than this Python's, use `npx mstensor types`" * is_older
        raise ValueError(f"not valid Python: {error}{hint}") from error
    if args.output is None:
        print(text, end="", flush=True)
        return
    args.output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(args.output) as file:
        file.write(text.encode(errors="backslashreplace"))
