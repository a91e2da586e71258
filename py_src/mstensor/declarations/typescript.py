"""Pieces of TypeScript's syntax."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_WIDTH = 100
# What TypeScript takes for the start of a type, or refuses, as a name in a tuple.
_RESERVED = (
    *("case", "catch", "const", "debugger", "default", "delete", "do", "enum", "export", "extends"),
    *("false", "function", "instanceof", "new", "null", "super", "switch", "this", "throw", "true"),
    *("typeof", "var", "void"),
)


class Option(NamedTuple):
    """One member of a union."""

    text: str
    # An array or a plain object. One that Python returns can dispose of what it holds.
    is_container: bool = False
    # It needs parentheses inside another type.
    is_loose: bool = False

    @property
    def tight(self) -> str:
        return f"({self.text})" if self.is_loose else self.text


Union = list[Option]
UNKNOWN = [Option("unknown")]


def simple(*texts: str) -> Union:
    return [Option(text) for text in texts]


def text_of(options: Union) -> str:
    options = list(dict.fromkeys(options))
    if UNKNOWN[0] in options:
        return "unknown"
    if len(options) == 1:
        return options[0].text
    return " | ".join(each.tight if "=>" in each.text else each.text for each in options) or "never"


def array_of(options: Union, is_readonly: bool) -> Option:
    text = text_of(options)
    is_tight = text == "unknown" or (len(set(options)) == 1 and not options[0].is_loose)
    item = text if is_tight else f"({text})"
    return Option(f"{'readonly ' * is_readonly}{item}[]", True, is_readonly)


def disposable(options: Union) -> Union:
    return [
        Option(f"{each.tight} & Disposable", is_loose=True) if each.is_container else each
        for each in options
    ]


def key(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_$][\w$]*", name, re.ASCII)
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def label(name: str) -> str:
    """For a place in a tuple or in a list of arguments."""
    return f"{name}_" if name in _RESERVED else name


def documented(doc: str | None, declaration: str) -> str:
    lines = (doc or "").replace("*/", "*\\/").strip().splitlines()
    if len(lines) == 1:
        return f"/** {lines[0]} */\n{declaration}"
    comment = "".join(f" * {line}".rstrip() + "\n" for line in lines)
    return f"/**\n{comment} */\n{declaration}" if lines else declaration


def block(members: Iterable[str]) -> str:
    body = "".join(f"{member};\n" for member in members)
    return f"{{\n{textwrap.indent(body, '  ')}}}" if body else "{}"


def generic(name: str, arguments: Sequence[str], indent: int = 0) -> str:
    line = f"{name}<{', '.join(arguments)}>"
    if indent + len(line) < _WIDTH or len(arguments) == 1:
        return line
    inside = textwrap.indent(",\n".join(arguments), "  ")
    return f"{name}<\n{inside}\n>"
