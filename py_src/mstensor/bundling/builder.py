"""What js/bundling/builder.ts calls. Paths come as the computer's, and go as relative ones."""

import importlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ..host_files import HostFiles
from . import needs
from .computer import Computer
from .data_files import data_files, working_folder
from .downloads import Downloads, sha256_of, write_whole
from .folders import ASSETS
from .images import bytecode, image_of
from .index import Index
from .lock import Lock, locked
from .modules import LocalModules
from .packages import Package, installed
from .project import BuildError, Project, find_project, shown
from .releases import Distribution, Releases
from .settings import index_settings
from .typings import typings

_APP_FOLDER = PurePosixPath("/app")
# A larger data file is an asset of its own, which visitors keep when the code changes.
_LARGE_FILE = 1 << 18


@contextmanager
def _file_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f"{shown(Path(error.filename))}: " if error.filename else ""
        raise BuildError(f"{place}{error.strerror or error}") from error


class Builder:
    def __init__(self, node: dict[str, Any]) -> None:
        self._inside = inside = HostFiles(node["mount"], node["platform"] == "win32").inside
        home, cache = Path(inside(node["home"])), Path(inside(node["cache"]))
        self._computer = Computer(
            node["environ"], node["platform"], home, cache, inside, node["download"], node["log"]
        )
        self._at_start = frozenset(node["modules"])
        self._seen: set[Path] = set()
        self._packages: dict[tuple[str | None, ...], list[Package]] = {}
        self._large_files: dict[tuple[object, ...], dict[str, Any]] = {}
        os.chdir(inside(node["cwd"]))

    @_file_errors_explained()
    def typings(self, source: str) -> str:
        return typings(find_project(Path(self._inside(source))))

    @_file_errors_explained()
    def packages(self, source: str) -> list[dict[str, Any]]:
        project = find_project(Path(self._inside(source)))
        return [
            {"name": each.name, "version": each.version, "image": each.image}
            for each in self._dependencies(project)[1]
        ]

    def inputs(self, source: str) -> list[str]:
        """What the last build read, even if it failed, relative to `source`."""
        return sorted(os.path.relpath(path, self._inside(source)) for path in self._seen)

    @_file_errors_explained()
    def build(self, source: str, out: str) -> dict[str, Any]:
        """Writes the images, and gives most of js/app/description.ts."""
        self._seen = set()
        project, folder = find_project(Path(self._inside(source))), Path(self._inside(out))
        self._seen |= {project.entry, project.declared_in, project.lock}
        lock, packages = self._dependencies(project)
        libraries = needs.IN_RUNTIME | {name for each in packages for name in each.modules}
        code = LocalModules(project, libraries, self._seen)
        data = data_files(project, code, self._computer.log)
        self._seen.update(data)
        needs.check_names(code, self._at_start)
        needs.check_imports(project, code, libraries, _distribution(), self._computer.log)
        optional = needs.optional_files(project, code, data, packages, lock.allows_engine)

        in_page = _placing(project, [code.root, *code.other_roots, *code.modules, *data])
        assets = folder / ASSETS
        images = [_emit(assets, package.name, package.image) for package in packages]
        large = [file for file in data if file.stat().st_size > _LARGE_FILE]
        images += [self._emit_large(assets, file, in_page(file)) for file in large]
        files = {in_page(file): file.read_bytes() for file in data if file not in large}
        for file, module in code.modules.items():
            files[in_page(file)] = module.source
            files.update([bytecode(in_page(file), module.source, is_checked=True)])
        images.append(_emit(assets, "python", image_of(files, {})))
        own = {
            module.name: [in_page(file), sha256_of(module.source)[:10]]
            for file, module in code.modules.items()
        }
        description = {
            "name": code.entry,
            "folders": [in_page(each) for each in (code.root, *code.other_roots)],
            "workingFolder": in_page(working_folder(project, code, data)),
            "data": list(map(in_page, data)),
            "modules": own,
            "packages": {each.name: each.version for each in packages},
            "packs": needs.awaited_packs(code, self._at_start, bool(packages)),
        }
        return {
            "description": description,
            "images": images,
            "optional": optional,
            "types": typings(project),
            "data": list(map(shown, data)),
        }

    def _dependencies(self, project: Project) -> tuple[Lock, list[Package]]:
        computer = self._computer
        if not project.dependencies and not project.lock.exists():
            return Lock([], False), []
        settings = index_settings(project, computer)
        downloads = Downloads(computer, settings)
        distribution = _distribution()
        if url := computer.environ.get("MSTENSOR_PACKAGE_BASE_URL") or project.package_base_url:
            url = computer.url(url, project.folder).rstrip("/") + "/"
            distribution = Distribution(url, distribution.packages, is_own_copy=True)
        releases = Releases(Index(settings, downloads), distribution, downloads)
        lock = locked(project, releases, computer)
        key = tuple(each.sha256 for each in lock.releases)
        if key not in self._packages:
            self._packages[key] = installed(lock.releases, releases, computer)
        return lock, self._packages[key]

    def _emit_large(self, assets: Path, file: Path, path: str) -> dict[str, Any]:
        status = file.stat()
        key = (file, path, status.st_size, status.st_mtime_ns)
        known = self._large_files.get(key)
        if not known or not (assets / known["path"]).exists():
            known = _emit(assets, "data", image_of({path: file.read_bytes()}, {}))
            self._large_files[key] = known
        return known


def _distribution() -> Distribution:
    pyodide = importlib.import_module("pyodide_js")
    url = f"https://cdn.jsdelivr.net/pyodide/v{pyodide.version}/full/"
    return Distribution(url, pyodide.lockfile.packages.to_py())


def _emit(assets: Path, stem: str, image: bytes) -> dict[str, Any]:
    name = f"{stem}-{sha256_of(image)[:10]}.bin"
    write_whole(assets / name, image)
    return {"path": name, "size": len(image)}


def _placing(project: Project, paths: Iterable[Path]) -> Callable[[Path], str]:
    """Files keep their places in the app or repository, so that its modules agree on them."""
    common = Path(os.path.commonpath([project.folder, *paths]))
    marks = ("package.json", ".git")
    tops = (each for each in (common, *common.parents) if any((each / m).exists() for m in marks))
    top = next(tops, common.parent)
    return lambda path: str(_APP_FOLDER / path.relative_to(top))
