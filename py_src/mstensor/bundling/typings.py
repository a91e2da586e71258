"""The declarations of a built module."""

import re

from ..declarations.interface import declarations_for
from .project import BuildError, Project, shown

_EXPORTS = """
/** The module, in the app's worker, which starts when a function is first called. */
declare const $module: $app.AppModule<{name}>;
export default $module;

/** Starts the worker, if need be, and imports the module. Resolves to the worker's runtime. */
export declare const start: $app.Start;

/** Gives the worker its options, without starting it. */
export declare const configure: $app.Configure;
"""


def typings(project: Project) -> str:
    try:
        text = declarations_for(project.entry)
    except SyntaxError as error:
        place = f"{error.filename or shown(project.entry)}:{error.lineno}"
        raise BuildError(f"{place}: not valid Python: {error.msg}") from None
    default = re.compile(r"^export default (interface (\w+))", re.MULTILINE)
    (name,) = (found[2] for found in default.finditer(text))
    body = default.sub(r"export \1", text.partition("\n")[2])
    return f'import type * as $app from "mstensor/app";\n{body}{_EXPORTS.format(name=name)}'
