"""Which of the files in a project's folders may be published with an app."""

import re
from collections.abc import Iterator
from pathlib import Path

ASSETS = "mstensor-assets"
_NOT_DATA_FOLDERS = {"node_modules", "__pycache__", "tests", ASSETS}
_PRIVATE = re.compile(
    r"^\.|^id_(rsa|dsa|ecdsa|ed25519)|service.?account"
    r"|(secret|credential|password|api.?key)s?(?![a-z])"
    r"|^(auth|token)\.|\.(env|pem|key|p12|pfx|jks|keystore|tfstate|tfvars)(\.|$)",
    re.IGNORECASE,
)


def is_private(path: Path) -> bool:
    """Hidden, or named as keys and passwords are. Only `include` publishes such a file."""
    return path.name.startswith(".") or (path.suffix != ".py" and bool(_PRIVATE.search(path.name)))


def files_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """At any depth, without private files, tests, caches and environments."""
    if not folder.is_dir() or is_private(folder) or (folder / "pyvenv.cfg").exists():
        return
    real = folder.resolve()
    if real in above or folder.name in _NOT_DATA_FOLDERS:
        return
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            yield from files_under(path, (*above, real))
        elif path.is_file() and not is_private(path):
            yield path
