"""Imports point one way: no file or folder leads back to itself, not even through types alone."""

import ast
import graphlib
import re
from collections import defaultdict
from importlib.util import resolve_name

import pytest

from mstensor import layers
from tests.paths import ROOT

RELATIVE_IMPORT = re.compile(r"""\b(?:from|import)\s*\(?\s*["'](\.\.?/[^"']+?)(?:\.[jt]sx?)?["']""")


def typescript_imports(folder):
    """A file keeps its dot, so that worker.ts is not taken for the folder worker/."""

    def name(path):
        return f"{path.resolve().relative_to(folder.parent.resolve())}."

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
    paths = {name: str(file.relative_to(folder)) for name, file in files.items()}
    return {
        paths[name]: {paths[each] for each in imported_by(name, file, files) if each in paths}
        for name, file in files.items()
    }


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


def between_siblings(imports):
    """Within each folder, a subfolder stands for all that it holds."""
    siblings = defaultdict(set)
    for source, targets in imports.items():
        for target in targets - {source}:
            paths = source.split("/"), target.split("/")
            depth = [ours == theirs for ours, theirs in zip(*paths, strict=False)].index(False) + 1
            siblings["/".join(paths[0][:depth])].add("/".join(paths[1][:depth]))
    return siblings


def circle_in(imports):
    """A circle of files shows too, in the innermost folder that holds them all."""
    try:
        graphlib.TopologicalSorter(between_siblings(imports)).prepare()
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
    assert set(circle_in(python_imports(tmp_path))) == {"p/a.py", "p/b.py"}


def test_the_check_finds_a_circle_of_folders_whose_files_have_none():
    imports = {"js/a/one": {"js/b/deep/two"}, "js/b/three": {"js/a/four"}}
    assert set(circle_in(imports)) == {"js/a", "js/b"}
    assert circle_in({"js/main": {"js/a/one"}, "js/a/one": {"js/shared"}}) is None


def test_the_workbench_uses_only_the_public_names_of_layers():
    files = (ROOT / "web" / "python").rglob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    used = {
        f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("mstensor.layers")
        for alias in node.names
    }
    assert used
    assert used <= {f"mstensor.layers.{name}" for name in layers.__all__}
