"""Tizen's WebAPIExceptions. The JavaScript binding tells them apart by these class names."""


class InvalidValuesError(ValueError):
    """An argument has the right type, but a value that is not allowed."""


class TypeMismatchError(TypeError):
    """An argument has the wrong type."""


class AbortError(RuntimeError):
    """The object is full or disposed, or memory has run out."""
