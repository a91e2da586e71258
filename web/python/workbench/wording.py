"""The package's messages, which are for programmers, without NumPy's codes and Python's bytes."""

import re

# By a dtype's code or its name.
_CONTENTS = {
    r"[US]\d+|StringDType\(\)": "text",
    r"c\d+|complex\d+": "complex numbers",
    r"(?:M8|datetime64)(?:\[\w+\])?": "dates",
    r"(?:m8|timedelta64)(?:\[\w+\])?": "lengths of time",
    r"V\d+|\[\(.*?\)\]|a structured array": "records",
    r"f1[26]|float(?:96|128)": "floats of more than 64 bits",
    r"object|Python objects": "Python objects",
}
_BYTES = r"""b'(?:\\.|[^'\\])*'|b"(?:\\.|[^"\\])*\""""


def in_plain_words(message: str) -> str:
    for dtype, contents in _CONTENTS.items():
        message = re.sub(
            rf"expected bools, integers or floats[\w ]*, got '?[<>|=]?(?:{dtype})'?",
            f"it holds {contents}, which the workbench cannot show",
            message,
        )
    found = rf"got (?:[\w ]+ starts with |only )?(?:{_BYTES})"
    message = re.sub(found, "but found something else", message)
    return message.replace(" (pickles are never loaded)", "").removeprefix("unnamed tensor: ")
