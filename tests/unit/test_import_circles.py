"""Imports point one way: no file leads back to itself, not even through types alone."""

import ast
import graphlib
import re
from importlib.util import resolve_name

import pytest

from tests.paths import ROOT

RELATIVE_IMPORT = re.compile(r"""\b(?:from|import)\s*\(?\s*["'](\.\.?/[^"']+?)(?:\.[jt]sx?)?["']""")


def typescript_imports(folder):
    def name(path):
        return str(path.resolve().relative_to(folder.parent.resolve()))

    return {
        name(file.with_suffix("")): {
            name(file.parent / target) for target in RELATIVE_IMPORT.findall(file.read_text())
        }
        for file in folder.rglob("*.ts*")
    }


def python_imports(folder):
    files = {
        ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): file
        for file in folder.rglob("*.py")
    }
    return {name: set(imported_by(name, file, files)) - {name} for name, file in files.items()}


def imported_by(name, file, modules):
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                child = f"{source}.{alias.name}"
                yield child if child in modules else source


def circle_in(imports):
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return None


@pytest.mark.parametrize(
    ("read", "folder"),
    [
        (typescript_imports, "js"),
        (typescript_imports, "web/src"),
        (python_imports, "py_src"),
        (python_imports, "web/python"),
    ],
)
def test_there_is_no_circle(read, folder):
    imports = read(ROOT / folder)
    assert any(targets & imports.keys() for targets in imports.values())
    assert circle_in(imports) is None


def test_the_check_finds_circles_that_never_run(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/a.ts").write_text('import type { B } from "../b.js";')
    (tmp_path / "b.tsx").write_text('const later = () => import("./p/a");')
    (tmp_path / "p/a.py").write_text("if TYPE_CHECKING:\n    from . import b")
    (tmp_path / "p/b.py").write_text("def later():\n    from .a import name")
    assert len(circle_in(typescript_imports(tmp_path))) == 3
    assert set(circle_in(python_imports(tmp_path))) == {"p.a", "p.b"}
