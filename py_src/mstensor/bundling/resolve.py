"""Chooses one release of each dependency, with resolvelib, the resolver that pip uses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import resolvelib
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from .computer import Computer
from .project import BuildError, Project, shown
from .releases import Release, Releases, applies

ENGINE = "onnxruntime"
NUMPY = Release("numpy", Version(np.__version__), "runtime")
# The runtime stands in for these, whatever version is asked for.
_STAND_INS = {"mstensor": "mstensor", ENGINE: ENGINE, "onnxruntime-gpu": ENGINE}
_MAX_ROUNDS = 5000


class Need(NamedTuple):
    name: str
    extras: tuple[str, ...]
    specifier: SpecifierSet
    exact: Release | None = None
    parent: "Choice | None" = None

    def __str__(self) -> str:
        return f"{self.name}{self.specifier}"


class Choice(NamedTuple):
    release: Release
    extras: tuple[str, ...]


Key = tuple[str, tuple[str, ...]]


class _Unavailable(Exception):
    """No version of a package runs here. Older versions of those that need it are no way out."""

    def __init__(self, need: Need) -> None:
        self.need = need


def resolve(
    project: Project, releases: Releases, pins: Iterable[Release], computer: Computer
) -> list[Release]:
    """Keeps to `pins` where it can. What the runtime has is in the result too."""
    provider = _Provider(project, releases, pins, computer)
    while True:
        resolver = resolvelib.Resolver(provider, resolvelib.BaseReporter())
        try:
            result = resolver.resolve(provider.declared(), _MAX_ROUNDS)
        except _Unavailable as error:
            if not provider.turn_to_pyodide(error.need):
                raise BuildError(provider.explain_absence(error.need)) from None
        except resolvelib.ResolutionImpossible as error:
            needs = [cause.requirement for cause in error.causes]
            raise BuildError(provider.explain_conflict(needs)) from None
        except resolvelib.ResolutionTooDeep:
            raise BuildError(
                "no set of versions was found in reasonable time; give the dependencies in "
                f"{shown(project.declared_in)} lower bounds"
            ) from None
        else:
            return sorted({choice.release for choice in result.mapping.values()}, key=str)


def declared_requirements(project: Project) -> list[Requirement]:
    """A package that uv takes from a path or a URL must not come from an index instead."""
    sources = {canonicalize_name(k): v for k, v in project.uv.get("sources", {}).items()}
    requirements = []
    for text in project.dependencies:
        try:
            requirement = Requirement(text)
        except InvalidRequirement as error:
            raise BuildError(f"{shown(project.declared_in)}: {error}") from None
        source = sources.get(canonicalize_name(requirement.name), {})
        for each in source if isinstance(source, list) else [source]:
            place = each.get("path") or each.get("url") or each.get("git")
            if place or each.get("workspace"):
                requirement.url, requirement.specifier = place or ".", SpecifierSet()
        requirements.append(requirement)
    return requirements


class _Provider(resolvelib.AbstractProvider[Need, Choice, Key]):
    def __init__(
        self, project: Project, releases: Releases, pins: Iterable[Release], computer: Computer
    ) -> None:
        self._project = project
        self._releases = releases
        self._computer = computer
        self._pins = {(pin.name, pin.version, pin.origin) for pin in pins}
        self._excluded = {canonicalize_name(name) for name in project.exclude}
        self._from_pyodide: set[str] = set()
        self._first_need: dict[str, Need] = {}

    def declared(self) -> list[Need]:
        self._first_need.clear()
        requirements = declared_requirements(self._project)
        return self._needs(filter(applies, requirements), None)

    def identify(self, requirement_or_candidate: Need | Choice) -> Key:
        each = requirement_or_candidate
        return (each.name if isinstance(each, Need) else each.release.name), each.extras

    def get_preference(
        self,
        identifier: Key,
        resolutions: Mapping[Key, Choice],
        candidates: Mapping[Key, Iterator[Choice]],
        information: Mapping[Key, Iterator[Any]],
        backtrack_causes: Sequence[Any],
    ) -> Any:
        """What is in conflict first, and then what is nearest to the project."""
        is_cause = any(cause.requirement.name == identifier[0] for cause in backtrack_causes)
        return not is_cause, len(self._chain(self._first_need[identifier[0]])), identifier

    def find_matches(
        self,
        identifier: Key,
        requirements: Mapping[Key, Iterator[Need]],
        incompatibilities: Mapping[Key, Iterator[Choice]],
    ) -> list[Choice]:
        name, extras = identifier
        needs = [*requirements[identifier], *requirements.get((name, ()), ())]
        refused = set(incompatibilities[identifier])
        choices = (Choice(release, extras) for release in self._matching(name, needs))
        return [choice for choice in choices if choice not in refused]

    def is_satisfied_by(self, requirement: Need, candidate: Choice) -> bool:
        return _satisfies(candidate.release, requirement)

    def get_dependencies(self, candidate: Choice) -> list[Need]:
        release, extras = candidate
        needs = self._needs(self._releases.requirements(release, extras), candidate)
        return (
            [*needs, Need(release.name, (), SpecifierSet(), release, candidate)]
            if extras
            else needs
        )

    def _needs(self, requirements: Iterable[Requirement], parent: Choice | None) -> list[Need]:
        needs = []
        for requirement in requirements:
            name: str = canonicalize_name(requirement.name)
            if name in self._excluded:
                continue
            extras = tuple(sorted(map(canonicalize_name, requirement.extras)))
            need = Need(name, extras, requirement.specifier, None, parent)
            if name in _STAND_INS:
                stand_in = Release(_STAND_INS[name], Version("0"), "runtime")
                need = Need(stand_in.name, (), SpecifierSet(), stand_in, parent)
            elif name == NUMPY.name:
                # Pyodide's builds name the NumPy of their day, and run on later ones.
                is_loose = parent and parent.release.origin == "pyodide"
                need = Need(name, (), SpecifierSet() if is_loose else need.specifier, NUMPY, parent)
            elif requirement.url:
                url = self._computer.url(requirement.url, self._project.folder)
                need = need._replace(exact=self._releases.direct(name, url))
            self._first_need.setdefault(need.name, need)
            needs.append(need)
        self._prefetch([need for need in needs if not self._first_need[need.name].exact])
        return needs

    def _prefetch(self, needs: list[Need]) -> None:
        releases = self._releases
        releases.index.prefetch(need.name for need in needs if not releases.is_library(need.name))
        for need in needs:
            if not need.exact and not self._all(need.name):
                raise _Unavailable(need)
        likely = [each for need in needs for each in self._matching(need.name, [need])[:1]]
        releases.prefetch(each for each in likely if each.origin == "index")

    def _matching(self, name: str, needs: list[Need]) -> list[Release]:
        known = [need.exact for need in [*needs, self._first_need[name]] if need.exact]
        found = [r for r in known[:1] or self._all(name) if all(_satisfies(r, n) for n in needs)]
        specifier = SpecifierSet(",".join(str(need.specifier) for need in needs))
        is_named = any(each.operator in ("==", "===") for each in specifier)
        allowed = set(specifier.filter(each.version for each in found))

        def is_pinned(release: Release) -> bool:
            return (name, release.version, release.origin) in self._pins

        def is_offered(release: Release) -> bool:
            is_yanked = release.link and release.link.is_yanked and not is_named
            return release.origin != "index" or (release.version in allowed and not is_yanked)

        offered = [each for each in found if is_pinned(each) or is_offered(each)]
        return sorted(offered, key=lambda each: not is_pinned(each))

    def _all(self, name: str) -> list[Release]:
        """In the order of preference."""
        wheels, built = self._releases.on_index(name), self._releases.in_pyodide(name)
        if not built:
            return wheels
        if name in self._from_pyodide:
            return [built]
        # A pure wheel from before a package became a compiled one is no match for Pyodide's build.
        if wheels and wheels[0].filename.endswith("-any.whl") and "wasm32" in built.filename:
            compiled = self._releases.newest_compiled(name)
            if compiled and wheels[0].version < min(compiled, built.version):
                return [built, *wheels]
        return [*wheels, built]

    def turn_to_pyodide(self, need: Need) -> bool:
        """Its build of a package may do without what the index's wheel needs."""
        for each in self._chain(need)[::-1]:
            release = each.parent and each.parent.release
            if release and release.origin == "index" and self._releases.in_pyodide(release.name):
                self._from_pyodide.add(release.name)
                return True
        return False

    def explain_absence(self, need: Need) -> str:
        name, index = need.name, self._releases.index
        filenames = [link.filename for link in index.links(name)]
        if not filenames:
            cause = f"Neither Pyodide nor the index ({index}) has a package of that name."
        elif self._releases.newest_compiled(name):
            cause = "It is compiled, and neither the index nor Pyodide has a build for browsers."
        else:
            cause = (
                "The index has no wheel of it for this Python. If it is pure Python, make one with "
                f'`pip wheel --no-deps {name}`, and depend on "{name} @ ./PATH.whl".'
            )
        return f"{name} cannot run in a browser: {self._who(need)}.\n{cause}\n{self._remedy(name)}"

    def explain_conflict(self, needs: list[Need]) -> str:
        name = next((n.name for n in needs if n.name == NUMPY.name), needs[0].name)
        if name == NUMPY.name:
            have = f"A page has {NUMPY}, and no other."
            remedy = f"To use it all the same, {self._excluding(name)}."
        else:
            versions = list(dict.fromkeys(str(each.version) for each in self._all(name)))
            listed = ", ".join(versions[:8]) + ", and older ones" * (len(versions) > 8)
            have = f"These versions of {name} run in a browser: {listed or 'none'}."
            remedy = f"Change what you ask for. {self._remedy(name)}"
        # Going back through a package's versions gives a cause for each.
        newest = {(n.name, n.parent and n.parent.release.name): n for n in reversed(needs)}
        lines = "".join(f"\n  {self._who(need)}" for need in reversed(newest.values()))
        return f"no version of {name} fits:{lines}\n{have}\n{remedy}"

    def _remedy(self, name: str) -> str:
        return f"If the code that runs in the page does without it, {self._excluding(name)}."

    def _excluding(self, name: str) -> str:
        file = shown(self._project.declared_in)
        return f'add exclude = ["{name}"] under [tool.mstensor] in {file}'

    def _who(self, need: Need) -> str:
        steps = [
            f"{each.parent.release}, which needs " for each in self._chain(need) if each.parent
        ]
        return f"{shown(self._project.declared_in)} needs {''.join(steps)}{need}"

    def _chain(self, need: Need) -> list[Need]:
        """From one of the project's own down to `need`."""
        parent = need.parent and self._first_need[need.parent.release.name]
        return [*self._chain(parent), need] if parent else [need]


def _satisfies(release: Release, need: Need) -> bool:
    # Our NumPy may be a release candidate, which counts as its release too.
    final = replace(release, version=Version(release.version.base_version))
    forms = [release, final] if release.origin == "runtime" else [release]
    fits = any(need.specifier.contains(each.version, prereleases=True) for each in forms)
    return fits and need.exact in (None, release)
