"""Writes into dist/ the notice, and the licences of all that it redistributes."""

import re
import shutil
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
NPM_IMPORT = re.compile(r'^import (?!type)[^;]*?from "((?:@[\w-]+/)?[\w-]+)["/]', re.MULTILINE)
LICENSE_FILE = re.compile(r"(LICENSE|COPYING|NOTICE)[^/]*$")
# Built into scripts of their own, which no source file imports.
FETCHED_PACKAGES = ("fast-png", "iobuffer")
RULE = "=" * 80

# A title, and a licence.
Texts = Iterator[tuple[str, bytes]]


def from_wheels() -> Texts:
    for path in sorted((ROOT / "build" / "wheels").glob("*.whl")):
        with zipfile.ZipFile(path) as wheel:
            names = list(filter(LICENSE_FILE.search, wheel.namelist()))
            if not names:
                raise SystemExit(f"{path.name} carries no licence")
            for name in names:
                yield name, wheel.read(name)


def from_numpy() -> Texts:
    site = ROOT / "build" / "numpy" / "site"
    for path in sorted(site.glob("*.dist-info/licenses/**/*")):
        if path.is_file():
            yield str(path.relative_to(site)), path.read_bytes()


def from_installed(distribution: str, title: str) -> Texts:
    folder = f"{distribution.replace('-', '_')}-{metadata.version(distribution)}.dist-info/licenses"
    files = [file for file in metadata.files(distribution) or [] if str(file.parent) == folder]
    if not files:
        raise SystemExit(f"{distribution} carries no licence")
    for file in files:
        yield f"{title}: {file.name}", file.read_binary()


def from_node_modules() -> Texts:
    source = "".join(path.read_text("utf-8") for path in (ROOT / "js").rglob("*.ts"))
    names = {*NPM_IMPORT.findall(source), *FETCHED_PACKAGES} - {"pyodide", "onnxruntime-web"}
    for name in sorted(names):
        yield name, (ROOT / "node_modules" / name / "LICENSE").read_bytes()


def texts() -> Texts:
    # Pyodide's npm package has no text; its build tool has the same one.
    yield from from_installed("pyodide-build", "pyodide")
    yield from from_numpy()
    yield from from_wheels()
    yield from from_node_modules()
    for path in sorted((ROOT / "licenses").glob("*.txt")):
        yield path.stem, path.read_bytes()


def main() -> None:
    sections = [f"{RULE}\n{title}\n{RULE}\n\n".encode() + text.rstrip() for title, text in texts()]
    (DIST / "THIRD-PARTY-LICENSES.txt").write_bytes(b"\n\n".join(sections) + b"\n")
    for name in ("LICENSE", "NOTICE"):
        shutil.copyfile(ROOT / name, DIST / name)


if __name__ == "__main__":
    main()
