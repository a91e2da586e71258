"""Which of the files in a project's folders may be published with an app."""

import re
from collections.abc import Iterator
from pathlib import Path

ASSETS = "mstensor-assets"
_NOT_DATA_FOLDERS = {"node_modules", "__pycache__", "tests", ASSETS}
_PRIVATE = re.compile(
    r"^\.|^id_(rsa|dsa|ecdsa|ed25519)|service.?account"
    r"|(secret|credential|password|api.?key)s?(?![a-z])"
    r"|^(auth|token)\.|[_-]token(\.txt|\.json|$)|^kaggle\.json$|^_netrc$"
    r"|\.(env|pem|key|ppk|p12|pfx|jks|keystore|tfstate|tfvars)(\.|$)",
    re.IGNORECASE,
)
_PRIVATE_MODULE = re.compile(r"^\.|^(secrets?|credentials?|local_settings)\.py$")
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY")
_MAX_KEY_SIZE = 1 << 16
# The same in js/bundling/output.ts.
_MARK = b"// Written by `mstensor"


def is_private(path: Path) -> bool:
    """Hidden, or named as keys and passwords are. Only `include` publishes such a file."""
    return bool((_PRIVATE_MODULE if path.suffix == ".py" else _PRIVATE).search(path.name))


def hides_secret(file: Path) -> bool:
    """Under a harmless name, such as a cloud's key file has, or a link to a private file."""
    if is_private(file.resolve()):
        return True
    return file.stat().st_size < _MAX_KEY_SIZE and bool(_PRIVATE_KEY.search(file.read_bytes()))


def is_built(file: Path) -> bool:
    """`mstensor build` wrote it."""
    is_script = file.suffix in (".js", ".ts")
    return ASSETS in file.parts or (is_script and file.read_bytes().startswith(_MARK))


def is_web_output(folder: Path) -> bool:
    """Each build would take along the last one."""
    return folder.name in ("dist", "build", "out") and (folder.parent / "package.json").exists()


def files_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """At any depth, without private files, tests, caches and environments."""
    if not folder.is_dir() or is_private(folder) or (folder / "pyvenv.cfg").exists():
        return
    real = folder.resolve()
    if real in above or folder.name in _NOT_DATA_FOLDERS:
        return
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not is_web_output(path):
            yield from files_under(path, (*above, real))
        elif path.is_file() and not is_private(path):
            yield path
