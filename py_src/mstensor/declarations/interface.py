"""The whole file of declarations for one module."""

import ast
import json
import re
from pathlib import Path

from . import typescript as ts
from .classes import Class, Field, is_class
from .conversion import IMPORTED, Converter, member
from .modules import Defined, Function, Module, docstring_after, head_name, value_of
from .scopes import Scope
from .signatures import anything, constructor_parameters, parameters_of

# Calls whose results are functions.
_FUNCTION_MAKERS = ("partial", "vectorize", "frompyfunc", "cache", "lru_cache")


def declarations_for(source: Path) -> str:
    """`source` is a .py file, or a package's folder."""
    module = Module((source / "__init__.py" if source.is_dir() else source).absolute())
    is_package = module.file.name == "__init__.py"
    stem = module.file.resolve().parent.name if is_package else module.file.stem
    converter = Converter()
    members = [
        each
        for name in module.public_names()
        # With a `then`, awaiting the module would call it, so the bridge leaves that out.
        if name != "then" and (each := _callable(converter, module, name))
    ]
    base = converter.handle_type(_variables(module))
    words = re.findall(r"[A-Za-z][A-Za-z0-9]*", stem)
    name = converter.free_name("".join(word[0].upper() + word[1:] for word in words) + "Module")
    interface = f"export default interface {name} extends {base} {ts.block(members)}"
    parts = [
        *filter(None, converter.declarations.values()),
        ts.documented(ast.get_docstring(module.tree), interface),
    ]
    code = re.sub(r"/\*\*.*?\*/", "", "\n".join(parts), flags=re.DOTALL)
    used = ", ".join(each for each in IMPORTED if re.search(rf"\b{each}\b", code))
    origin = json.dumps(stem if is_package else module.file.name)
    head = (
        f"// Written by `mstensor types` from {origin}. Change that, and run it again.\n"
        f'import type {{ {used} }} from "mstensor";'
    )
    return "\n\n".join([head, *parts]) + "\n"


def _callable(converter: Converter, module: Module, name: str) -> str | None:
    """A library's functions are left out, unless `__all__` names them."""
    meaning, scope = module.look_up(name), Scope(module, {})
    untyped = member(None, name, converter.callable("PyFunction", anything(scope), "unknown"))
    if not isinstance(meaning, Defined):
        return untyped if module.is_listed(name) and isinstance(meaning, str) else None
    node, scope = meaning.node, Scope(meaning.module, {}).inside(meaning.node)
    if isinstance(node, Function):
        text = converter.function(node, scope, parameters_of(node, scope))
        return member(ast.get_docstring(node), name, text)
    if is_class(meaning):
        cls = Class(meaning)
        instance = ts.text_of(ts.disposable(converter.of_class(meaning, None, given=False)))
        if cls.bases.keys() & {"TypedDict", "Protocol"}:
            return None
        parameters = constructor_parameters(cls, scope)
        return member(cls.doc, name, converter.callable("PyClass", parameters, instance))
    value = value_of(node)
    if isinstance(node, ast.AnnAssign) and value and scope.at(node.annotation).name == "Callable":
        text = converter.result(scope.at(node.annotation)).removeprefix("PyHandle & ")
        return member(docstring_after(meaning.module.tree.body, node), name, text)
    if isinstance(value, ast.Lambda):
        text = converter.callable("PyFunction", parameters_of(value, scope), "unknown")
        return member(None, name, text)
    is_made = isinstance(value, ast.Call) and head_name(scope.module, value) in _FUNCTION_MAKERS
    return untyped if is_made else None


def _variables(module: Module) -> dict[str, Field]:
    """What `$get` can read: the annotated ones, and numbers and strings."""
    variables = {}
    for name in module.names():
        meaning = module.look_up(name)
        if not isinstance(meaning, Defined) or not (value := value_of(meaning.node)):
            continue
        node, scope = meaning.node, Scope(meaning.module, {})
        annotation = scope.at(node.annotation if isinstance(node, ast.AnnAssign) else None)
        is_open = annotation.node is None or (annotation.name == "Final" and not annotation.nodes)
        if is_open and isinstance(value, ast.Constant) and value.value is not None:
            annotation = scope.at(ast.Name(type(value.value).__name__))
        if annotation.node and annotation.name != "TypeAlias":
            variables[name] = Field(annotation, docstring_after(meaning.module.tree.body, node))
    return variables
