"""The parameters of a function or of a constructor."""

import ast
from collections.abc import Iterator
from inspect import Parameter as _Kinds
from itertools import repeat
from typing import Any, NamedTuple

from .classes import Class
from .modules import Function, decorators
from .scopes import Annotation, Scope


class Parameter(NamedTuple):
    name: str
    annotation: Annotation
    # As in inspect.Parameter.
    kind: Any
    has_default: bool = False


def parameters_of(node: Function | ast.Lambda, scope: Scope) -> list[Parameter]:
    args = node.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    kinds: list[Any] = [_Kinds.POSITIONAL_ONLY] * len(args.posonlyargs)
    kinds += [_Kinds.POSITIONAL_OR_KEYWORD] * len(args.args)
    rows = [
        *zip(positional, kinds, defaults, strict=True),
        (args.vararg, _Kinds.VAR_POSITIONAL, None),
        *zip(args.kwonlyargs, repeat(_Kinds.KEYWORD_ONLY), args.kw_defaults, strict=False),
        (args.kwarg, _Kinds.VAR_KEYWORD, None),
    ]
    parameters = []
    for argument, kind, default in rows:
        if argument:
            # `x: int = None` takes None too.
            is_none = isinstance(default, ast.Constant) and default.value is None
            annotation = scope.union([argument.annotation, *([default] if is_none else [])])
            parameters.append(Parameter(argument.arg, annotation, kind, default is not None))
    return parameters


def method_parameters(node: Function, scope: Scope) -> list[Parameter]:
    parameters = parameters_of(node, scope)
    takes_self = node.args.args or node.args.posonlyargs
    is_static = "staticmethod" in decorators(scope.module, node)
    return parameters[1:] if takes_self and not is_static else parameters


def constructor_parameters(cls: Class, scope: Scope) -> list[Parameter]:
    init = cls.methods.get("__init__") or cls.methods.get("__new__")
    if init:
        return method_parameters(init.node, init.scope.inside(init.node))
    if cls.fields or not cls.bases.keys() - {"object", "Generic", "ABC", "Protocol"}:
        return sorted(_from_fields(cls), key=lambda each: each.kind)
    return anything(scope)


def anything(scope: Scope) -> list[Parameter]:
    return [
        Parameter("args", scope.at(None), _Kinds.VAR_POSITIONAL),
        Parameter("kwargs", scope.at(None), _Kinds.VAR_KEYWORD),
    ]


def is_generator(node: ast.AST) -> bool:
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, Function))
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(map(is_generator, inner))


def _from_fields(cls: Class) -> Iterator[Parameter]:
    for name, field in cls.fields.items():
        if field.in_constructor:
            kind = _Kinds.KEYWORD_ONLY if field.keyword_only else _Kinds.POSITIONAL_OR_KEYWORD
            yield Parameter(name, field.annotation, kind, field.has_default)
