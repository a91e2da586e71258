"""Asks the runtime for the versions of packages that the desktop has."""

import re
from collections.abc import Iterator, Sequence
from importlib import metadata

from .user_code import PROVIDED


def installed_versions() -> dict[str, str]:
    found = reversed(list(metadata.distributions()))
    versions = {_name(each.name or ""): each.version for each in found}
    return {name: each for name, each in versions.items() if name not in (*PROVIDED, "micropip")}


def pinned(requirements: Sequence[str]) -> list[str]:
    """Those and all that they need, each after its own needs, at the desktop's versions."""
    given = {_name(each): each for each in requirements}
    versions = installed_versions() if given else {}
    seen: set[str] = set()

    def visit(name: str) -> Iterator[str]:
        if name in seen or name not in versions:
            return
        seen.add(name)
        for need in metadata.requires(name) or ():
            # A marker such as `extra == "test"` or `sys_platform == "linux"` may not hold there.
            if not re.search(r";.*(extra|platform|os_name|<)", need):
                yield from visit(_name(need))
        asked = given.get(name, name)
        pin = f"{',' if re.search('[<>=]', asked) else ''}=={versions[name]}"
        yield asked if re.search(r"\.whl|@|==", asked) else asked + pin

    return [each for name in given for each in visit(name)]


def other_versions(in_runtime: dict[str, str]) -> Iterator[str]:
    for name, version in installed_versions().items() if in_runtime else ():
        if (other := in_runtime.get(name, version)) != version:
            yield f"the runtime could not run the desktop's {name} {version}, and has {other}"


def _name(requirement: str) -> str:
    """The package's name in its normal form, from a requirement or a wheel's path."""
    wheel = re.fullmatch(r"(?:\S*[/\\])?([^-]+)-[^/\\]*\.whl\S*", requirement)
    name = wheel[1] if wheel else re.split(r"[^\w.-]", requirement.strip())[0]
    return re.sub(r"[-_.]+", "-", name).lower()
