"""Python's annotations as TypeScript's types.

A value has two: what JavaScript may give for it, and what is returned. `given` picks between them.
"""

import ast
import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from inspect import Parameter as Kinds
from itertools import chain, count

from ..annotation_rules import FROM_ARRAY, FROM_OBJECT, QUALIFIERS
from . import library_types as library
from . import typescript as ts
from .classes import Class, Field, Method, is_class
from .modules import Defined, Function, decorators, head_name, value_of
from .scopes import Annotation, Scope, scope_of
from .signatures import Parameter, is_generator, method_parameters
from .typescript import UNKNOWN, Option, Union, text_of

IMPORTED = (
    *("DataType", "Format", "MSTensor", "PyAsyncIterable", "PyClass", "PyFunction", "PyHandle"),
    *("PyIterable", "QuantParam", "TensorLike"),
)
# What the declarations mention, and what TypeScript does not allow as a type's name.
_TAKEN = (
    *IMPORTED,
    *("ArrayBuffer", "Blob", "DataView", "Disposable", "Partial", "Pick", "Promise", "Record"),
)
# A subclass of one of these crosses as its base does.
_CROSSING_BASES = (
    *("str", "int", "float", "bytes", "list", "List", "tuple", "Tuple"),
    *(name for name in FROM_OBJECT if "Mapping" not in name),
)
_MAX_SAFE_INTEGER = 2**53 - 1
# A generic class can hold ever new kinds of itself.
_MAX_NESTING = 24


class Converter:
    def __init__(self) -> None:
        # The named types so far, by name.
        self.declarations: dict[str, str] = {}
        self._names: dict[object, str] = {}
        self._open_aliases: dict[object, bool] = {}
        self._nesting = 0

    def free_name(self, wanted: str) -> str:
        # Capitalised, no name is one of TypeScript's own words.
        wanted = wanted[0].upper() + wanted[1:]
        names = chain([wanted], (f"{wanted}{number}" for number in count(2)))
        name = next(each for each in names if each not in (*_TAKEN, *self.declarations))
        self.declarations[name] = ""
        return name

    def union(self, annotation: Annotation, given: bool) -> Union:
        if self._nesting > _MAX_NESTING:
            return UNKNOWN
        self._nesting += 1
        try:
            return self._union(annotation, given)
        finally:
            self._nesting -= 1

    def result(self, annotation: Annotation) -> str:
        return text_of(ts.disposable(self.union(annotation, given=False)))

    def function(self, node: Function, scope: Scope, parameters: Sequence[Parameter]) -> str:
        returns = scope.at(node.returns)
        is_async = isinstance(node, ast.AsyncFunctionDef)
        if {"contextmanager", "asynccontextmanager"} & set(decorators(scope.module, node)):
            result = "PyHandle"
        elif is_generator(node):
            item = self._item(returns)
            result = f"{'PyAsyncIterable' if is_async else 'PyIterable'}<{item}>"
        else:
            result = f"Promise<{self.result(returns)}>" if is_async else self.result(returns)
        return self.callable("PyFunction", parameters, result)

    def callable(self, kind: str, parameters: Sequence[Parameter], result: str) -> str:
        places, others = [], []
        keywords: list[str] = []
        for name, annotation, where, has_default in parameters:
            options = self.union(annotation, given=True)
            text = text_of(options)
            if where is Kinds.VAR_POSITIONAL:
                places.append(f"...{ts.label(name)}: {ts.array_of(options, False).text}")
            elif where is Kinds.VAR_KEYWORD and annotation.name == "Unpack":
                others.append(text_of(self.union(annotation.argument(0), given=True)))
            elif where is Kinds.VAR_KEYWORD:
                # An index signature must also allow the named keywords.
                keywords.append(f"[name: string]: {'unknown' if keywords else text}")
            elif where is not Kinds.KEYWORD_ONLY:
                places.append(f"{ts.label(name)}{'?' * has_default}: {text}")
            if where in (Kinds.POSITIONAL_OR_KEYWORD, Kinds.KEYWORD_ONLY):
                is_optional = has_default or where is not Kinds.KEYWORD_ONLY
                keywords.append(f"{ts.key(name)}{'?' * is_optional}: {text}")
        named = " & ".join([f"{{ {'; '.join(keywords)} }}"] * bool(keywords) + others)
        arguments = [f"[{', '.join(places)}]", result, named or "Record<string, never>"]
        text = ts.generic(kind, arguments, indent=24)
        if any(each.kind is Kinds.KEYWORD_ONLY and not each.has_default for each in parameters):
            return f'Pick<{text}, "withKeywords">'
        return text

    def handle_type(self, attributes: Mapping[str, Field], kind: str = "", item: str = "") -> str:
        members = [
            ts.documented(field.doc, f"{ts.key(name)}: {self.result(field.annotation)}")
            for name, field in attributes.items()
            if not name.startswith("_")
        ]
        arguments = ", ".join(filter(None, [item, ts.block(members) if members else ""]))
        return f"{kind or 'PyHandle'}<{arguments}>" if arguments else "PyHandle"

    def of_class(self, defined: Defined, use: Annotation | None, given: bool) -> Union:
        cls = Class(defined, use)
        if any(base.endswith(("Enum", "Flag")) for base in cls.bases):
            return _enum_values(cls)
        if cls.is_dataclass or cls.bases.keys() & {"TypedDict", "NamedTuple"}:
            if given and use and "TypedDict" not in cls.bases:
                _check_is_imported(defined.name, use)
            name = self._declared(defined, use, given, lambda name: self._record(name, cls, given))
            return [Option(name, is_container=True)]
        for base in _CROSSING_BASES:
            if base in cls.bases:
                return self.union(cls.bases[base], given)
        if given and "Protocol" in cls.bases and "__call__" in cls.methods:
            node, scope = cls.methods["__call__"]
            parameters = method_parameters(node, scope)
            places = [each.annotation for each in parameters if each.kind < Kinds.VAR_POSITIONAL]
            is_async = isinstance(node, ast.AsyncFunctionDef)
            return self._callback(places, scope.at(node.returns), is_async)
        return ts.simple(self._declared(defined, use, False, lambda name: self._handle(name, cls)))

    def _union(self, annotation: Annotation, given: bool) -> Union:
        node, scope = annotation
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            return self._either(scope, [node.left, node.right], given)
        if isinstance(node, ast.Constant) and node.value is None:
            return _crossing("NoneType", given)
        head = annotation.head
        if isinstance(head, Defined):
            if is_class(head):
                return self.of_class(head, annotation, given)
            return self._alias(head, annotation, given)
        if isinstance(head, str) and library.crossing_of(head):
            return _crossing(head, given)
        name = annotation.name
        if name in QUALIFIERS:
            return self.union(annotation.argument(0), given)
        if name == "Self":
            return self.union(scope.variables.get("Self") or scope.at(None), given)
        if name in ("Union", "Optional") and annotation.nodes:
            none = [ast.Constant(None)] * (name == "Optional")
            return self._either(scope, [*annotation.nodes, *none], given)
        if name == "Literal":
            return [each for node in annotation.nodes for each in self._literal(scope, node, given)]
        if name in ("TypeGuard", "TypeIs"):
            return ts.simple("boolean")
        if name == "Callable":
            return self._callable_type(annotation, given)
        if name in library.AWAITABLES:
            value = annotation.argument(-1)
            return ts.simple(
                f"Promise<{text_of(self.union(value, True)) if given else self.result(value)}>"
            )
        return self._collection(annotation, given)

    def _either(self, scope: Scope, nodes: Sequence[ast.expr], given: bool) -> Union:
        return [option for node in nodes for option in self.union(scope.at(node), given)]

    def _literal(self, scope: Scope, node: ast.expr, given: bool) -> Union:
        try:
            return _constant(ast.literal_eval(node), given)
        except ValueError:  # An enum's member, or another Literal.
            is_member = isinstance(node, ast.Attribute) and not scope.at(node).head
            return self.union(scope.at(vars(node)["value"] if is_member else node), given)

    def _collection(self, annotation: Annotation, given: bool) -> Union:
        name = annotation.name
        if FROM_ARRAY.get(name) is tuple:
            return [self._tuple(annotation, given)]
        if name in FROM_OBJECT:
            return [self._dict(annotation, given)]
        if name in library.ASYNC_ITERABLES:
            return ts.simple(f"PyAsyncIterable<{self._item(annotation)}>")
        options = []
        if name in (FROM_ARRAY if given else (*library.LISTS, *library.ANY_ITERABLES)):
            options.append(ts.array_of(self.union(annotation.argument(0), given), given))
        if name in (*FROM_ARRAY, *library.ONLY_HANDLES) and name not in library.LISTS:
            options.append(Option(f"PyIterable<{self._item(annotation)}>"))
        return options or UNKNOWN

    def _item(self, iterable: Annotation) -> str:
        """What a loop over it gives."""
        while isinstance(head := iterable.head, Defined) and not is_class(head):
            inner = scope_of(head, iterable).at(value_of(head.node))
            if inner.head == head:
                break
            iterable = inner
        if iterable.name == "ItemsView":
            return text_of(ts.disposable([self._tuple(iterable, given=False)]))
        return "number" if iterable.name == "range" else self.result(iterable.argument(0))

    def _tuple(self, annotation: Annotation, given: bool) -> Option:
        nodes = annotation.nodes
        is_bare = not isinstance(annotation.node, ast.Subscript)
        if is_bare or (nodes and ast.unparse(nodes[-1]) == "..."):
            return ts.array_of(self.union(annotation.argument(0), given), given)
        if any(isinstance(node, ast.Starred) for node in nodes):
            return ts.array_of(UNKNOWN, given)
        items = ", ".join(text_of(self.union(annotation.scope.at(node), given)) for node in nodes)
        return Option(f"{'readonly ' * given}[{items}]", True, given)

    def _dict(self, annotation: Annotation, given: bool) -> Option:
        keys = self.union(annotation.argument(0), given=False)
        is_counter = annotation.name == "Counter"
        value = "number" if is_counter else text_of(self.union(annotation.argument(1), given))
        if all(each.text.startswith('"') for each in keys):
            return Option(f"{{ [key in {text_of(keys)}]?: {value} }}", True)
        # An interface fits an index signature only if its values are `any`.
        value = "any" if given and value == "unknown" else value
        return Option(f"{{ {'readonly ' * given}[key: string]: {value} }}", True)

    def _callable_type(self, annotation: Annotation, given: bool) -> Union:
        listed = annotation.nodes[0] if annotation.nodes else None
        places = (
            list(map(annotation.scope.at, listed.elts)) if isinstance(listed, ast.List) else None
        )
        if given:
            return self._callback(places, annotation.argument(1), is_async=False)
        texts = [text_of(self.union(place, given=True)) for place in places or ()]
        arguments = "unknown[]" if places is None else f"[{', '.join(texts)}]"
        function = f"PyFunction<{arguments}, {self.result(annotation.argument(1))}>"
        return [Option(f"PyHandle & {function}", is_loose=True)]

    def _callback(
        self, places: Sequence[Annotation] | None, returns: Annotation, is_async: bool
    ) -> Union:
        texts = [
            f"arg{number}: {text_of(self.union(place, given=False))}"
            for number, place in enumerate(places or ())
        ]
        result = text_of(self.union(returns, given=True))
        result = f"Promise<{result}>" if is_async else result
        result = result.replace("Promise<null | undefined>", "Promise<unknown>")
        arguments = "...args: any[]" if places is None else ", ".join(texts)
        result = "void" if result == "null | undefined" else result
        return [Option(f"({arguments}) => {result}", is_loose=True)]

    def _alias(self, defined: Defined, use: Annotation, given: bool) -> Union:
        """Written out, unless it mentions itself."""
        scope, value = scope_of(defined, use), value_of(defined.node)
        if isinstance(value, ast.Call):
            bounds = [each.value for each in value.keywords if each.arg == "bound"]
            is_variable = head_name(scope.module, value) in ("TypeVar", "NewType")
            meant = [*value.args[1:], *bounds] if is_variable else []
            return self.union(scope.union(meant), given)
        key = (defined, given, ast.unparse(use.node) if use.node and use.nodes else "")
        if key in self._open_aliases:
            self._open_aliases[key] = True
            if key not in self._names:
                self._names[key] = self.free_name(defined.name + "Input" * given)
        if key in self._names:
            return ts.simple(self._names[key])
        self._open_aliases[key] = False
        options = self.union(scope.at(value), given)
        if not self._open_aliases.pop(key):
            return options
        name = self._names[key]
        others = [each for each in options if each.text != name]
        self.declarations[name] = f"export type {name} = {text_of(others)};"
        return ts.simple(name)

    def _declared(
        self, defined: Defined, use: Annotation | None, given: bool, write: Callable[[str], str]
    ) -> str:
        """A class's name. A generic one is declared anew for each use."""
        nodes = use.nodes if use else []
        arguments = [text_of(self.union(use.scope.at(each), False)) for each in nodes if use]
        key = (defined, given, *arguments) if set(arguments) - {"unknown"} else (defined, given)
        if key not in self._names:
            name = self._names[key] = self.free_name(defined.name + "Input" * given)
            # Only generic classes can nest without end.
            nesting, self._nesting = self._nesting, self._nesting if arguments else 0
            self.declarations[name] = write(name)
            self._nesting = nesting
        return self._names[key]

    def _record(self, name: str, cls: Class, given: bool) -> str:
        is_tuple = "NamedTuple" in cls.bases
        members = []
        for label, field in cls.fields.items():
            if given or field.annotation.name != "InitVar":
                mark = "?" * (field.has_default if given else field.may_be_absent)
                text = text_of(self.union(field.annotation, given))
                member = f"{ts.label(label) if is_tuple else ts.key(label)}{mark}: {text}"
                members.append(member if is_tuple else ts.documented(field.doc, member))
        body = f"{'readonly ' * given}[{', '.join(members)}]" if is_tuple else ts.block(members)
        return ts.documented(cls.doc, f"export type {name} = {body};")

    def _handle(self, name: str, cls: Class) -> str:
        bases = [self.handle_type(cls.attributes, *self._loop(cls))]
        members = dict(self._methods(cls))
        if members.get("__call__", "").startswith("PyFunction"):
            bases.append(members["__call__"])
        body = ts.block(
            member(ast.get_docstring(cls.methods[each].node), each, text)
            for each, text in members.items()
            if each not in ("__call__", "then")
        )
        return ts.documented(cls.doc, f"export interface {name} extends {', '.join(bases)} {body}")

    def _methods(self, cls: Class) -> Iterator[tuple[str, str]]:
        for name, (node, scope) in cls.methods.items():
            if name == "__call__" or not name.startswith("_"):
                scope = scope.inside(node)
                yield name, self.function(node, scope, method_parameters(node, scope))

    def _loop(self, cls: Class) -> tuple[str, ...]:
        """The kind of handle that JavaScript can loop over, and its item."""

        def returned(method: Method) -> Annotation:
            return method.scope.at(method.node.returns)

        methods = cls.methods
        loops = (
            ("PyIterable", "__iter__", "__next__"),
            ("PyAsyncIterable", "__aiter__", "__anext__"),
        )
        for kind, start, step in loops:
            if start in methods and step in methods:
                return kind, self.result(returned(methods[step]))
            if start in methods:
                return kind, self._item(returned(methods[start]))
        if "__getitem__" in methods and "__len__" in methods:
            return "PyIterable", self.result(returned(methods["__getitem__"]))
        return ()


def member(doc: str | None, name: str, text: str) -> str:
    return ts.documented(doc, f"readonly {ts.key(name)}: {text}")


def _check_is_imported(name: str, use: Annotation) -> None:
    if use.scope.module.is_only_for_types(use.node):
        warnings.warn(
            f"{use.scope.module.file.name} imports {name} only under TYPE_CHECKING, so a parameter "
            f"gets a plain dict or list in place of a {name}; import it at the top",
            stacklevel=1,
        )


def _crossing(dotted: str, given: bool) -> Union:
    crossing = library.crossing_of(dotted)
    assert crossing
    return ts.simple(*(crossing.given if given else crossing.returned))


def _constant(value: object, given: bool) -> Union:
    if value is None or isinstance(value, bytes):
        return _crossing(type(value).__name__, given)
    if isinstance(value, int) and abs(value) > _MAX_SAFE_INTEGER:
        return ts.simple(f"{value}n")
    return ts.simple(json.dumps(value)) if isinstance(value, str | int | float) else UNKNOWN


def _enum_values(cls: Class) -> Union:
    """A member that is also a number or a str crosses as that. Any other is a handle."""
    is_text = bool(cls.bases.keys() & {"str", "StrEnum"})
    if not (is_text or cls.bases.keys() & {"int", "float", "IntEnum", "IntFlag"}):
        return ts.simple("PyHandle<{ name: string }>")
    values = [node for name, node in cls.constants.items() if not name.startswith("_")]
    constants = [node.value for node in values if isinstance(node, ast.Constant)]
    if "IntFlag" in cls.bases or len(constants) < len(values) or not values:
        return ts.simple("string" if is_text else "number")
    return [option for each in constants for option in _constant(each, given=False)]
