"""The files other than modules that go with the user's code."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from .folders import files_under, is_private
from .modules import LocalModules, Module
from .project import BuildError, Project, shown

_CODE = re.compile(r"\.py[ci]?$|\.d\.ts$|~$")
# A module may lie among a web app's own files, which are not its data unless it names them.
_OF_THE_APP = re.compile(
    r"\.([cm]?[jt]sx?|vue|svelte|astro|html?|css|s[ac]ss|less|map|mdx?|rst|ipynb|lockb?|log|tgz|whl"
    r"|sh|ico|tsbuildinfo)$|^(package(-lock)?|[jt]sconfig.*|biome|deno|vercel)\.jsonc?$"
    r"|^(pyproject|pylock.*|uv|ruff|netlify|wrangler)\.toml$|^(pnpm-.*|(docker-)?compose)\.ya?ml$"
    r"|^(requirements.*\.txt|setup\.cfg|tox\.ini|pip\.(conf|ini)|Makefile|Dockerfile|LICENSE.*)$"
)


def data_files(project: Project, code: LocalModules, warn: Callable[[str], object]) -> list[Path]:
    """Adds to `code` any module that is among them."""
    found: set[Path] = set()
    private: set[Path] = set()
    done: set[Path] = set()
    named = _included(project)
    for file in sorted(named):
        if file.suffix == ".py":
            code.add(file)
    while waiting := [module for file, module in code.modules.items() if file not in done]:
        for module in waiting:
            done.add(module.file)
            for file in _files_for(module, project, code):
                if any(is_private(Path(name)) for name in _names_below(project.folder, file)):
                    private.add(file)
                elif not _CODE.search(file.name):
                    found.add(file)
                elif file.suffix == ".py" and module.changes_path:
                    code.add(file)
                elif file.suffix == ".pyi" and file.with_suffix(".py") == module.file:
                    found.add(file)
    for pattern in project.include:
        if pattern.startswith("!"):
            left_out = set(_matches(pattern[1:], project))
            found, named = found - left_out, named - left_out
    for file in sorted(private - named):
        warn(f"warning: {shown(file)} may be private, so it is left out unless `include` names it")
    return sorted((found | named) - code.modules.keys())


def working_folder(project: Project, code: LocalModules, files: list[Path]) -> Path:
    """Where the code expects to be run from, to judge by the paths that it spells out."""
    shipped = {*files, *(folder for file in files for folder in file.parents)}
    texts = {text for module in code.modules.values() for text in module.paths}
    folders = [code.root, project.folder, project.entry.parent]
    return max(folders, key=lambda each: sum(_joined(each, text) in shipped for text in texts))


def _files_for(module: Module, project: Project, code: LocalModules) -> Iterator[Path]:
    folder = module.file.parent
    if (folder / "__init__.py").is_file():
        under = files_under(folder)
        yield from (file for file in under if file.suffix != ".py" or module.changes_path)
    else:
        beside = (file for file in folder.iterdir() if file.is_file() and not is_private(file))
        yield from (f for f in beside if f.suffix != ".py" and not _OF_THE_APP.search(f.name))
    top = min(project.folder, code.root, key=lambda each: len(each.parts))
    for base, text in product({folder, code.root, project.folder}, module.paths):
        path = _joined(base, text)
        if not path.is_relative_to(top) or folder.is_relative_to(path):
            continue
        if path.is_file():
            yield path
        elif text.endswith("/") and not _is_web_output(path):
            yield from (f for f in files_under(path) if not _OF_THE_APP.search(f.name))


def _names_below(folder: Path, file: Path) -> tuple[str, ...]:
    return file.relative_to(os.path.commonpath([folder, file])).parts


def _is_web_output(folder: Path) -> bool:
    """Each build would take along the last one."""
    return folder.name in ("dist", "build", "out") and (folder.parent / "package.json").exists()


def _joined(folder: Path, text: str) -> Path:
    return Path(os.path.normpath(folder / text))


def _included(project: Project) -> set[Path]:
    files = set()
    for pattern in (each for each in project.include if not each.startswith("!")):
        if not (matches := list(_matches(pattern, project))):
            raise BuildError(
                f"{shown(project.declared_in)}: include names {pattern!r}, which matches no file "
                f"under {shown(project.folder)}"
            )
        files.update(matches)
    return files


def _matches(pattern: str, project: Project) -> Iterator[Path]:
    exact = _joined(project.folder, pattern)
    names = glob.glob(pattern, root_dir=project.folder, recursive=True)  # noqa: PTH207
    for path in [exact] if exact.exists() else [_joined(project.folder, name) for name in names]:
        yield from [path] if path.is_file() else files_under(path)
