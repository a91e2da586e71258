"""The files other than modules that go with the user's code."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

from .folders import files_under, hides_secret, is_built, is_private, is_web_output
from .modules import LocalModules, Module
from .project import BuildError, Project, shown

_CODE = re.compile(r"\.py[ci]?$|\.d\.ts$|~$")
# These may hold an index's login or token.
_OF_INSTALLERS = re.compile(
    r"^((pyproject|pylock.*|uv)\.toml|requirements.*\.txt|pip\.(conf|ini)|Pipfile)$"
)
_DOCUMENTS = {".html", ".htm", ".css", ".md", ".mdx", ".rst"}
# A module may lie among a web app's own files, which are not its data unless it names them.
_OF_THE_APP = re.compile(
    r"\.([cm]?[jt]sx?|vue|svelte|astro|html?|css|s[ac]ss|less|map|mdx?|rst|ipynb|lockb?|log|tgz|whl"
    r"|sh|ico|tsbuildinfo)$|^(package(-lock)?|[jt]sconfig.*|biome|deno|vercel)\.jsonc?$"
    r"|^(ruff|netlify|wrangler)\.toml$|^(pnpm-.*|(docker-)?compose)\.ya?ml$"
    rf"|^(setup\.cfg|tox\.ini|Makefile|Dockerfile|LICENSE.*)$|{_OF_INSTALLERS.pattern}"
)


def data_files(project: Project, code: LocalModules, warn: Callable[[str], object]) -> list[Path]:
    """Adds to `code` any module that is among them."""
    found: set[Path] = set()
    outside: set[Path] = set()
    done: set[Path] = set()
    unwanted = (each[1:] for each in project.include if each.startswith("!"))
    left_out = {file for pattern in unwanted for file in _matches(pattern, project)}
    named, private = _included(project)
    named -= left_out
    top = min(project.folder, code.root, key=lambda each: len(each.parts))
    for file in sorted(named):
        if file.suffix == ".py":
            code.add(file)
    while waiting := [module for file, module in code.modules.items() if file not in done]:
        for module in waiting:
            done.add(module.file)
            for file in _files_for(module, project, code, top):
                if file in left_out:
                    continue
                if not file.is_relative_to(top):
                    outside.add(file)
                elif _may_be_private(file, project):
                    private.add(file)
                elif not _CODE.search(file.name):
                    found.add(file)
                elif file.suffix == ".py" and module.changes_path:
                    code.add(file)
                elif file.suffix == ".pyi" and file.with_suffix(".py") == module.file:
                    found.add(file)
    for files, reason in [(private, "may be private"), (outside, "is outside the project")]:
        for file in sorted(files - named - left_out - code.modules.keys()):
            warn(f"warning: {shown(file)} {reason}, so it is left out unless `include` names it")
    return sorted(file for file in (found | named) - code.modules.keys() if not is_built(file))


def working_folder(project: Project, code: LocalModules, files: list[Path]) -> Path:
    """Where the code expects to be run from, to judge by the paths that it spells out."""
    shipped = {*files, *(folder for file in files for folder in file.parents)}
    texts = {text for module in code.modules.values() for text in module.paths}
    folders = [code.root, project.folder, project.entry.parent]
    return max(folders, key=lambda each: sum(_joined(each, text) in shipped for text in texts))


def _files_for(module: Module, project: Project, code: LocalModules, top: Path) -> Iterator[Path]:
    """Those beside it, and those that it names. No folder is searched that is outside `top`."""
    folder = module.file.parent
    if (folder / "__init__.py").is_file():
        inside = (file for file in files_under(folder) if not _OF_INSTALLERS.search(file.name))
        yield from (file for file in inside if file.suffix != ".py" or module.changes_path)
    else:
        beside = (file for file in folder.iterdir() if file.is_file() and not is_private(file))
        yield from (f for f in beside if f.suffix != ".py" and not _OF_THE_APP.search(f.name))
    for base, text in product({folder, code.root, project.folder}, module.paths):
        path = _joined(base, text)
        is_below = path.is_relative_to(top) and not folder.is_relative_to(path)
        if path.is_file():
            yield path
        elif text.endswith("/") and is_below and not is_web_output(path):
            under = files_under(path)
            yield from (
                f for f in under if f.suffix in _DOCUMENTS or not _OF_THE_APP.search(f.name)
            )


def _may_be_private(file: Path, project: Project) -> bool:
    below = file.relative_to(os.path.commonpath([project.folder, file]))
    return _has_private_part(below) or (file.suffix != ".py" and hides_secret(file))


def _has_private_part(path: Path) -> bool:
    return any(is_private(Path(part)) for part in path.parts if part != "..")


def _joined(folder: Path, text: str) -> Path:
    return Path(os.path.normpath(folder / text))


def _included(project: Project) -> tuple[set[Path], set[Path]]:
    """What `include` names, and the private files that its patterns match only by chance."""
    files: set[Path] = set()
    private: set[Path] = set()
    for pattern in (each for each in project.include if not each.startswith("!")):
        if not (matches := list(_matches(pattern, project))):
            raise BuildError(
                f"{shown(project.declared_in)}: include names {pattern!r}, which matches no file "
                f"under {shown(project.folder)}"
            )
        is_meant = _has_private_part(Path(pattern)) or _joined(project.folder, pattern).is_file()
        for file in matches:
            (files if is_meant or not _may_be_private(file, project) else private).add(file)
    return files, private


def _matches(pattern: str, project: Project) -> Iterator[Path]:
    exact = _joined(project.folder, pattern)
    names = glob.glob(pattern, root_dir=project.folder, recursive=True)  # noqa: PTH207
    for path in [exact] if exact.exists() else [_joined(project.folder, name) for name in names]:
        yield from [path] if path.is_file() else files_under(path)
