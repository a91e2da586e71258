"""Where packages come from, by the user's own settings for pip and uv."""

import configparser
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from packaging.utils import canonicalize_name

from .computer import Computer
from .project import BuildError, Project, read_toml, shown

_PYPI = "https://pypi.org/simple"
_PIP_KEYS = ("index-url", "extra-index-url", "find-links", "no-index", "cert", "proxy")


@dataclass
class IndexSettings:
    indexes: list[str] = field(default_factory=list)
    """Their listings are merged, as pip does."""
    preferred: list[str] = field(default_factory=list)
    """The first of these that has a package is its only source, as in uv."""
    by_package: dict[str, str] = field(default_factory=dict)
    find_links: list[str] = field(default_factory=list)
    network: dict[str, str] = field(default_factory=dict)
    """Environment variables for Node's downloads."""


def index_settings(project: Project, computer: Computer) -> IndexSettings:
    environ, here = computer.environ, Path.cwd()
    pip, uv = _pip_options(computer), _uv_options(project, computer)

    def urls(text: str) -> list[str]:
        return [computer.url(each, here) for each in text.split()]

    listed = [*_uv_indexes_in(environ.get("UV_INDEX", "")), *uv.get("index", [])]
    named = [(each, _uv_index_url(each, project, computer)) for each in listed]
    defaults = [
        *(each["url"] for each in _uv_indexes_in(environ.get("UV_DEFAULT_INDEX", ""))),
        environ.get("UV_INDEX_URL"),
        environ.get("PIP_INDEX_URL"),
        *(url for each, url in named if each.get("default")),
        uv.get("index-url"),
        pip.get("index-url"),
        _PYPI,
    ]
    settings = IndexSettings()
    settings.find_links = [
        *urls(environ.get("UV_FIND_LINKS", "").replace(",", " ")),
        *(computer.url(each, project.folder) for each in uv.get("find-links", [])),
        *urls(pip.get("find-links", "")),
    ]
    if not uv.get("no-index") and pip.get("no-index", "").lower() not in ("1", "true", "yes", "on"):
        default = computer.url(next(filter(None, defaults)), here)
        settings.indexes = [default, *urls(pip.get("extra-index-url", ""))]
        settings.preferred = [
            *(url for each, url in named if not each.get("default") and not each.get("explicit")),
            *urls(environ.get("UV_EXTRA_INDEX_URL", "")),
            *(computer.url(each, project.folder) for each in uv.get("extra-index-url", [])),
        ]
    by_name = {each.get("name"): url for each, url in reversed(named)}
    for package, source in project.uv.get("sources", {}).items():
        if isinstance(source, dict) and source.get("index") in by_name.keys() - {None}:
            settings.by_package[canonicalize_name(package)] = by_name[source["index"]]
    if cert := pip.get("cert") or environ.get("SSL_CERT_FILE"):
        settings.network["NODE_EXTRA_CA_CERTS"] = cert
    if proxy := pip.get("proxy"):
        settings.network |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
    return settings


def _pip_options(computer: Computer) -> dict[str, str]:
    parser = configparser.RawConfigParser()
    options: dict[str, str] = {}
    for path in _pip_files(computer):
        try:
            parser.read(path, "utf-8-sig")
        except (configparser.Error, UnicodeDecodeError) as error:
            raise BuildError(f"{shown(path)}: {error}") from None
    for section in filter(parser.has_section, ("global", "install")):
        options |= {key.replace("_", "-"): value for key, value in parser.items(section)}
    for key in _PIP_KEYS:
        if value := computer.environ.get(f"PIP_{key.upper().replace('-', '_')}"):
            options[key] = value
    return options


def _pip_files(computer: Computer) -> list[Path]:
    """A later one overrides an earlier one."""
    chosen = computer.environ.get("PIP_CONFIG_FILE")
    if chosen in ("/dev/null", "nul"):
        return []
    name = "pip.ini" if computer.platform == "win32" else "pip.conf"
    system, user = _config_folders(computer)
    if computer.platform == "darwin":
        user.append(computer.home / "Library" / "Application Support")
    files = [*(folder / "pip" / name for folder in system), computer.path("/etc", Path()) / name]
    if not chosen:
        files += [computer.home / ".pip" / name, *(folder / "pip" / name for folder in user)]
    if environment := computer.environ.get("VIRTUAL_ENV"):
        files.append(computer.path(environment, Path.cwd()) / name)
    return [*files, computer.path(chosen, Path.cwd())] if chosen else files


def _uv_options(project: Project, computer: Computer) -> dict[str, Any]:
    """Lists are joined, and of other values the nearest wins."""
    system, user = _config_folders(computer)
    folders = [*user, *system, computer.path("/etc", Path())]
    above = (folder / "uv.toml" for folder in project.declared_in.parents)
    files = [*[path for path in above if path.is_file()][:1], *(f / "uv/uv.toml" for f in folders)]
    if chosen := computer.environ.get("UV_CONFIG_FILE"):
        files = [computer.path(chosen, Path.cwd())]
    elif computer.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true"):
        files = []
    options: dict[str, Any] = {}
    for table in [project.uv, *(read_toml(path) for path in files if path.is_file())]:
        for key, value in [*table.items(), *table.get("pip", {}).items()]:
            is_list = isinstance(value, list)
            options[key] = options.get(key, []) + value if is_list else options.get(key, value)
    return options


def _config_folders(computer: Computer) -> tuple[list[Path], list[Path]]:
    """The system's, and the user's."""
    environ = computer.environ
    if computer.platform == "win32":
        system, user = [environ.get("PROGRAMDATA", "")], environ.get("APPDATA")
    else:
        system = (environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
        user = environ.get("XDG_CONFIG_HOME")
    folders = [computer.path(each, computer.home) for each in [*system, user or ".config"]]
    return folders[:-1], folders[-1:]


def _uv_indexes_in(variable: str) -> Iterator[dict[str, str]]:
    for each in variable.split():
        named = re.fullmatch(r"([\w.-]+)=(.+)", each)
        yield {"name": named[1], "url": named[2]} if named else {"url": each}


def _uv_index_url(index: dict[str, Any], project: Project, computer: Computer) -> str:
    """With the login that the environment has for it."""
    url = computer.url(index["url"], project.folder)
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", index.get("name", "")).upper()
    login = [computer.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD")]
    joined = ":".join(quote(part, safe="") for part in login)
    return url.replace("://", f"://{joined}@", 1) if any(login) else url
