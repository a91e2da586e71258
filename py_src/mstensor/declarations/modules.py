"""What the names in a module's source stand for, followed through the user's own imports."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Defined(NamedTuple):
    """A function, a class, or an assignment to `name`."""

    module: "Module"
    name: str
    node: ast.stmt


# Text is the dotted name of something in a library, such as "numpy.ndarray".
Meaning: TypeAlias = "Defined | Module | str"


class _Imported(NamedTuple):
    level: int
    module: str
    name: str | None


class Module:
    def __init__(self, file: Path, others: dict[Path, "Module"] | None = None) -> None:
        self.file = file
        self._others = {} if others is None else others
        self._others[file] = self
        # A folder with no __init__.py is a package with no code.
        self.tree = ast.parse(file.read_bytes() if others is None or file.exists() else b"", file)
        self._bound: dict[str, Defined | _Imported] = {}
        self._stars: list[_Imported] = []
        self._listed: list[str] | None = None
        self._only_for_types: set[str] = set()
        self._resolving: set[str] = set()
        self._read(self.tree.body)

    def public_names(self) -> list[str]:
        """Those that exist when the module runs."""
        if self._listed is not None:
            return list(dict.fromkeys(self._listed))
        return [name for name in self.names() if not name.startswith("_")]

    def names(self) -> list[str]:
        stars, self._stars = self._stars, []  # Two modules may import all of each other.
        starred = [name for module in self._local(stars) for name in module.public_names()]
        self._stars = stars
        names = dict.fromkeys([*starred, *self._bound])
        return [name for name in names if name not in self._only_for_types]

    def is_listed(self, name: str) -> bool:
        return name in (self._listed or ())

    def is_only_for_types(self, node: ast.expr | None) -> bool:
        """Whether a name, dotted or not, is imported under TYPE_CHECKING alone."""
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._only_for_types

    def meaning(self, node: ast.expr) -> Meaning:
        """Of a name or a dotted name. The empty string for anything else."""
        if isinstance(node, ast.Name):
            return self.look_up(node.id)
        if not isinstance(node, ast.Attribute):
            return ""
        owner = self.meaning(node.value)
        if isinstance(owner, Module):
            return owner._member(node.attr)
        if isinstance(owner, Defined):
            members = owner.node.body if isinstance(owner.node, ast.ClassDef) else []
            classes = (each for each in members if isinstance(each, ast.ClassDef))
            found = next((each for each in classes if each.name == node.attr), None)
            return Defined(owner.module, node.attr, found) if found else ""
        return f"{owner}.{node.attr}"

    def look_up(self, name: str) -> Meaning:
        """A name that is not bound is itself, as `int` and a forgotten `Tensor` are."""
        if name in self._resolving:
            return ""
        self._resolving.add(name)
        try:
            return self._follow(name)
        finally:
            self._resolving.discard(name)

    def _follow(self, name: str) -> Meaning:
        bound = self._bound.get(name)
        if isinstance(bound, _Imported):
            module = self._find(bound.level, bound.module)
            if module is None:
                return ".".join(filter(None, [bound.module, bound.name]))
            return module._member(bound.name) if bound.name else module
        if bound:
            value = value_of(bound.node)
            is_other_name = isinstance(value, ast.Name | ast.Attribute)
            return (self.meaning(value) if value and is_other_name else "") or bound
        for module in self._local(self._stars):
            if name in module.public_names():
                return module.look_up(name)
        is_numpy = any(star.module == "numpy" for star in self._stars)
        return f"numpy.{name}" if is_numpy and not hasattr(builtins, name) else name

    def _member(self, name: str) -> Meaning:
        is_package = self.file.name == "__init__.py"
        found = self.look_up(name)
        return (is_package and found in ("", name) and self._find(1, name)) or found

    def _local(self, imports: Iterable[_Imported]) -> list["Module"]:
        return [module for each in imports if (module := self._find(each.level, each.module))]

    def _find(self, level: int, dotted: str) -> "Module | None":
        root = self.file.parent
        for _ in range(level - 1):
            root = root.parent
        while not level and (root / "__init__.py").is_file():
            root = root.parent
        if not level and dotted.partition(".")[0] in ("mstensor", "numpy"):
            return None
        place = root.joinpath(*dotted.split("."))
        files = [place / "__init__.py", *([place.with_suffix(".py")] if dotted else [])]
        file = next((each for each in files if each.is_file()), None)
        if file is None and not any(place.glob("*.py")):
            return None
        file = file or files[0]
        return self._others.get(file) or Module(file, self._others)

    def _read(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            if isinstance(node, ast.If):
                self._read_branches(node)
            elif isinstance(node, ast.Try):
                # Handlers first, so that what the body binds counts.
                handlers = [each for handler in node.handlers for each in handler.body]
                self._read([*handlers, *node.body, *node.orelse, *node.finalbody])
            elif isinstance(node, ast.With):
                self._read(node.body)
            elif isinstance(node, ast.Delete):
                for target in node.targets:
                    self._bound.pop(getattr(target, "id", ""), None)
            else:
                for name, bound in self._bindings(node):
                    self._bound[name] = bound
                    self._only_for_types.discard(name)

    def _read_branches(self, node: ast.If) -> None:
        test = ast.unparse(node.test)
        self._read(node.orelse)
        before = set(self._bound)
        if test != "__name__ == '__main__'":
            self._read(node.body)
        if test.endswith("TYPE_CHECKING"):
            self._only_for_types |= self._bound.keys() - before

    def _bindings(self, node: ast.stmt) -> Iterator[tuple[str, Defined | _Imported]]:
        if isinstance(node, Function | ast.ClassDef):
            yield node.name, Defined(self, node.name, node)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                yield alias.asname or module, _Imported(0, module, None)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                imported = _Imported(node.level, node.module or "", alias.name)
                if alias.name == "*":
                    self._stars.append(imported)
                else:
                    yield alias.asname or alias.name, imported
        for name in assigned_names(node):
            if name == "__all__":
                self._list(node)
            elif not isinstance(node, ast.AugAssign):
                yield name, Defined(self, name, node)

    def _list(self, node: ast.stmt) -> None:
        value = value_of(node)
        if isinstance(value, ast.List | ast.Tuple):
            earlier = self._listed or [] if isinstance(node, ast.AugAssign) else []
            names = [str(each.value) for each in value.elts if isinstance(each, ast.Constant)]
            self._listed = earlier + names


def assigned_names(node: ast.stmt) -> list[str]:
    targets = list(node.targets) if isinstance(node, ast.Assign) else []
    if isinstance(node, ast.AnnAssign | ast.AugAssign):
        targets = [node.target]
    elif is_type_statement(node):
        targets = [vars(node)["name"]]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def is_type_statement(node: ast.stmt) -> bool:
    """`type X = ...`, for which Python 3.11 has no class."""
    return type(node).__name__ == "TypeAlias"


def value_of(node: ast.stmt) -> ast.expr | None:
    value: ast.expr | None = getattr(node, "value", None)
    return value


def short_name(meaning: Meaning) -> str:
    """Of something in a library, without its module: typing, collections.abc and so on agree."""
    return meaning.rpartition(".")[2] if isinstance(meaning, str) else ""


def head_name(module: Module, node: ast.expr | None) -> str:
    """The short name of `f` in `f`, `f(...)` or `f[...]`."""
    head = node.func if isinstance(node, ast.Call) else node
    head = head.value if isinstance(head, ast.Subscript) else head
    return short_name(module.meaning(head)) if head else ""


def decorators(module: Module, node: Function | ast.ClassDef) -> list[str]:
    return [head_name(module, each) or getattr(each, "attr", "") for each in node.decorator_list]


def docstring_after(statements: list[ast.stmt], node: ast.stmt) -> str | None:
    """A string that follows an assignment documents it."""
    following = statements[statements.index(node) + 1 :][:1] if node in statements else []
    return ast.get_docstring(ast.Module(following, []))
