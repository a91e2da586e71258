"""What an app's code needs of the runtime, and what it imports that a page will not have."""

import sys
from collections.abc import Callable, Collection
from importlib.machinery import FrozenImporter
from pathlib import Path

from packaging.utils import canonicalize_name

from .modules import LocalModules
from .packages import Package
from .project import BuildError, Project, shown
from .releases import Distribution
from .resolve import ENGINE

IN_RUNTIME = {"numpy", "mstensor", "flatbuffers", ENGINE, "js", "pyodide", "pyodide_js"}
# NumPy imports these when they are first named, or called.
_LATE_IN_NUMPY = {
    *("fft", "random", "ma", "polynomial", "testing", "ctypeslib", "rec", "char", "strings"),
    *("load", "savez", "savez_compressed", "loadtxt", "genfromtxt", "savetxt"),
    *("unique", "median", "percentile", "quantile"),
}


def optional_files(
    project: Project, code: LocalModules, data: list[Path], packages: list[Package], is_locked: bool
) -> list[str]:
    """Which of the engine and the translator. `is_locked` says that the engine is a dependency."""
    modules = code.modules.values()
    imported = {each.name for each in code.external}
    is_imported = any(name.partition(".")[0] == ENGINE for name in imported)
    is_excluded = ENGINE in {canonicalize_name(name) for name in project.exclude}
    in_package = is_locked and any(package.names_engine for package in packages)
    engine = (is_imported or in_package) and not is_excluded
    names = [*(file.name for file in data), *(text for m in modules for text in m.strings)]
    suffixes = {"." + name.rpartition(".")[2].lower() for name in names if "." in name}
    translator = (
        any(name.startswith("mstensor.translate") for name in imported)
        or any(b"mstensor" in m.source and "to_onnx" in m.identifiers for m in modules)
        or any(package.names_translator for package in packages)
        # A model that the code does not name may come from JavaScript, in either form.
        or (engine and (".ms" in suffixes or (is_imported and ".onnx" not in suffixes)))
    )
    return ["engine"] * engine + ["translator"] * translator


def awaited_packs(code: LocalModules, at_start: Collection[str], has_packages: bool) -> list[str]:
    """The packs of js/assets/packs.ts, beyond a bare start's, that a first result will read."""
    if has_packages:
        return ["mstensorRest", "numpyRest", "stdlibRest"]
    late = set()
    for name in (each.name for each in code.external):
        top, parent = name.partition(".")[0], name.rpartition(".")[0]
        is_built_in = top in sys.builtin_module_names or FrozenImporter.find_spec(top)
        if not is_built_in and not {name, parent} & set(at_start):
            # Importing `queue` and its kin brings our own stand-ins for threads.
            late |= {top} if top in ("numpy", "mstensor") else {"stdlib", "mstensor"}
    if any(module.identifiers & _LATE_IN_NUMPY for module in code.modules.values()):
        late |= {"numpy", "stdlib"}
    return sorted(f"{library}Rest" for library in late)


def check_names(code: LocalModules, at_start: Collection[str]) -> None:
    for module in code.modules.values():
        if module.name in at_start:
            raise BuildError(
                f"{shown(module.file)} could never be imported, since a page has imported the "
                f"library's {module.name} by then; rename it"
            )


def check_imports(
    project: Project,
    code: LocalModules,
    libraries: Collection[str],
    distribution: Distribution,
    warn: Callable[[str], object],
) -> None:
    """An import that is sure to fail is an error, and one in a function a warning."""
    modules = code.modules.values()
    can_find_more = any(m.changes_path for m in modules) or any(".pth" in n for n in libraries)
    stems = {part for module in modules for part in module.name.split(".")}
    excluded = set(map(canonicalize_name, project.exclude))
    told = set()
    for wanted in sorted(code.external, key=lambda each: each.is_deferred):
        top = wanted.name.partition(".")[0]
        is_there = top in libraries or top in sys.stdlib_module_names
        if is_there or wanted.is_optional or top in told or (can_find_more and top in stems):
            continue
        told.add(top)
        listed = (name for name, each in distribution.packages.items() if top in each["imports"])
        name, file = next(listed, canonicalize_name(top)), shown(project.declared_in)
        if name in excluded:
            if wanted.is_deferred:
                continue
            remedy = f"{file} excludes. Import it in the function that needs it, or under `try`"
        elif project.declared_in.suffix == ".toml":
            remedy = f"no dependency provides. Add its package to [project] dependencies in {file}"
        else:
            remedy = (
                f"no dependency provides. List its package at the top of {file}, or in a "
                f'pyproject.toml:\n# /// script\n# dependencies = ["{name}"]\n# ///'
            )
        message = f"{wanted.place} imports {top}, which {remedy}"
        if not wanted.is_deferred and not can_find_more:
            raise BuildError(message)
        warn(f"warning: {message}")
