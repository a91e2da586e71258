"""A file's summary as text for a terminal."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

_COLUMNS = ("name", "shape", "dtype", "format", "size", "quantisation")
# One long name should not push the other columns of every row off the screen.
_MAX_PADDED_WIDTH = 80


def printable(text: str) -> str:
    """With escapes for whatever a terminal would obey or hide."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def render(summary: dict[str, Any]) -> str:
    if summary["kind"] != "ms":
        return _table(summary["tensors"])
    title = ", ".join(filter(None, (summary["name"], summary["version"])))
    counts = Counter(node["type"] for node in summary["nodes"])
    constants = [row for row in summary["tensors"] if row["constant"]]
    sections = [
        printable(title),
        f"Inputs\n{_table(summary['inputs'])}",
        f"Outputs\n{_table(summary['outputs'])}",
        f"Constants\n{_table(constants)}",
        "Nodes\n"
        + (", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none"),
        "\n".join(
            printable(f"Cannot read {row['name']!r}: {row['problem']}")
            for row in constants
            if row["problem"]
        ),
    ]
    return "\n\n".join(filter(None, sections))


def _table(rows: Sequence[dict[str, Any]]) -> str:
    if not rows:
        return "none"
    cells = [_COLUMNS, *map(_cells, rows)]
    widths = [
        min(max(map(_width, column)), _MAX_PADDED_WIDTH) for column in zip(*cells, strict=True)
    ]
    return "\n".join("  ".join(map(_padded, line, widths, _COLUMNS)).rstrip() for line in cells)


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    notes = (row["quantisation"] and _quantisation(row["quantisation"]), row.get("encoding"))
    return (
        printable(row["name"]),
        "?" if row["shape"] is None else str(list(row["shape"])),
        row["dtype"],
        row["format"],
        f"{row['size']:,} B" if row.get("constant", True) else "-",
        ", ".join(filter(None, notes)) or "-",
    )


def _quantisation(fields: dict[str, Any]) -> str:
    bits, scales = f"{fields['num_bits']} bits", fields["scales"]
    if len(scales) > 1:
        axis = "no axis that fits" if fields["axis"] is None else f"axis {fields['axis']}"
        return f"{bits}, {len(scales)} channels on {axis}"
    scale = "not finite" if scales[0] is None else f"{scales[0]:.6g}"
    return f"{bits}, scale {scale}, zero point {fields['zero_points'][0]}"


def _padded(cell: str, width: int, column: str) -> str:
    padding = " " * (width - _width(cell))
    return padding + cell if column == "size" else cell + padding


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in text
        if not unicodedata.combining(each)
    )
