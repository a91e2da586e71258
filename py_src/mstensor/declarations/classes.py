"""A class as its source describes it, with what it inherits from the user's other classes."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ..annotation_rules import QUALIFIERS
from .modules import Defined, Function, assigned_names, decorators, docstring_after, head_name
from .scopes import Annotation, Scope, scope_of

_PROPERTIES = {"property", "cached_property"}
_NOT_METHODS = {*_PROPERTIES, "setter", "getter", "deleter", "overload"}


class Field(NamedTuple):
    annotation: Annotation
    doc: str | None = None
    # Whether JavaScript may leave it out, and whether Python may.
    has_default: bool = False
    may_be_absent: bool = False
    in_constructor: bool = True
    keyword_only: bool = False


class Method(NamedTuple):
    node: Function
    scope: Scope


class Class:
    def __init__(self, defined: Defined, use: Annotation | None = None) -> None:
        node = _as_class(defined)
        assert node
        self.doc = ast.get_docstring(node)
        self.is_dataclass = False
        # Those from libraries, by their short names.
        self.bases: dict[str, Annotation] = {}
        self.fields: dict[str, Field] = {}
        self.attributes: dict[str, Field] = {}
        self.constants: dict[str, ast.expr] = {}
        self.methods: dict[str, Method] = {}
        itself = Scope(defined.module, {}).at(ast.Name(defined.name))
        self._self = use or itself
        self._read(defined, use, ())

    def _read(self, defined: Defined, use: Annotation | None, heirs: tuple[Defined, ...]) -> None:
        node, scope = _as_class(defined), scope_of(defined, use)
        if node is None or defined in heirs:
            return
        scope = Scope(scope.module, {**scope.variables, "Self": self._self})
        for base in map(scope.at, reversed(node.bases)):
            if isinstance(base.head, Defined):
                self._read(base.head, base, (*heirs, defined))
            elif not (heirs and base.name == "Protocol"):
                self.bases[base.name] = base
        is_dataclass = "dataclass" in decorators(scope.module, node)
        self.is_dataclass |= is_dataclass
        options = _options(node, *node.decorator_list)
        for member in node.body:
            if isinstance(member, Function):
                self._read_function(member, scope)
            elif isinstance(member, ast.Assign):
                self.constants |= dict.fromkeys(assigned_names(member), member.value)
            elif isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name):
                annotation = scope.at(member.annotation)
                if annotation.name == "KW_ONLY":
                    options["kw_only"] = True
                    continue
                field = _field(member, annotation, options, docstring_after(node.body, member))
                self.attributes[member.target.id] = field
                is_record = is_dataclass or self.bases.keys() & {"TypedDict", "NamedTuple"}
                if is_record and annotation.name != "ClassVar":
                    self.fields[member.target.id] = field

    def _read_function(self, node: Function, scope: Scope) -> None:
        marks = set(decorators(scope.module, node))
        if marks & _PROPERTIES:
            self.attributes[node.name] = Field(scope.at(node.returns), ast.get_docstring(node))
        elif not marks & _NOT_METHODS:
            self.methods[node.name] = Method(node, scope)
        if node.name == "__init__":
            for name, annotation in _set_on_self(node):
                self.attributes.setdefault(name, Field(scope.at(annotation)))


def is_class(defined: Defined) -> bool:
    return _as_class(defined) is not None


def _as_class(defined: Defined) -> ast.ClassDef | None:
    """`TypedDict("A", {...})`, `NamedTuple("A", [...])` and `namedtuple` make classes too."""
    if isinstance(defined.node, ast.ClassDef):
        return defined.node
    call = getattr(defined.node, "value", None)
    if not (isinstance(call, ast.Call) and call.args[1:]):
        return None
    maker, listing = head_name(defined.module, call), call.args[1]
    if maker not in ("TypedDict", "NamedTuple", "namedtuple"):
        return None
    pairs: list[list[ast.expr | None]] = []
    if isinstance(listing, ast.Dict):
        pairs = [list(pair) for pair in zip(listing.keys, listing.values, strict=True)]
    elif isinstance(listing, ast.List | ast.Tuple):
        pairs = [[*getattr(each, "elts", [each])] for each in listing.elts]
    elif isinstance(listing, ast.Constant):
        pairs = [[ast.Constant(name)] for name in str(listing.value).replace(",", " ").split()]
    node = ast.parse(f"class _({'TypedDict' if maker == 'TypedDict' else 'NamedTuple'}): 0").body[0]
    assert isinstance(node, ast.ClassDef)
    node.keywords = call.keywords
    node.body = [
        ast.AnnAssign(ast.Name(str(key.value)), [*rest, None][0] or ast.Name("object"), None, 1)
        for key, *rest in pairs
        if isinstance(key, ast.Constant)
    ]
    return node


def _options(*calls: ast.AST | None) -> dict[str, object]:
    """The keywords of those calls. Any value but a constant counts as true."""
    keywords = [each for call in calls for each in getattr(call, "keywords", ())]
    return {
        each.arg: each.value.value if isinstance(each.value, ast.Constant) else True
        for each in keywords
    }


def _field(
    node: ast.AnnAssign, annotation: Annotation, of_class: dict[str, object], doc: str | None
) -> Field:
    is_field = head_name(annotation.scope.module, node.value) == "field"
    options = of_class | (_options(node.value) if is_field else {})
    marks, inner = set(), annotation
    while inner.name in QUALIFIERS:
        marks.add(inner.name)
        inner = inner.argument(0)
    may_be_absent = "NotRequired" in marks or not (options.get("total", 1) or "Required" in marks)
    in_constructor = bool(not is_field or _options(node.value).get("init", True))
    has_default = options.keys() & {"default", "default_factory"} if is_field else node.value
    return Field(
        annotation,
        doc,
        bool(has_default or may_be_absent or not in_constructor),
        may_be_absent,
        in_constructor,
        bool(options.get("kw_only")),
    )


def _set_on_self(init: Function) -> Iterator[tuple[str, ast.expr]]:
    """`self.x: T = ...`, and `self.x = x` for an annotated parameter."""
    parameters = [each for each in ast.walk(init.args) if isinstance(each, ast.arg)]
    annotations = {each.arg: each.annotation for each in parameters if each.annotation}
    for node in ast.walk(init):
        pairs: list[tuple[ast.expr, ast.expr | None]] = []
        if isinstance(node, ast.AnnAssign):
            pairs = [(node.target, node.annotation)]
        elif isinstance(node, ast.Assign):
            sides = (getattr(each, "elts", [each]) for each in (node.targets[0], node.value))
            pairs = [
                (target, annotations.get(getattr(value, "id", "")))
                for target, value in zip(*sides, strict=False)
            ]
        for target, annotation in pairs:
            if annotation and isinstance(target, ast.Attribute):  # noqa: SIM102
                if ast.unparse(target.value) == "self":
                    yield target.attr, annotation
