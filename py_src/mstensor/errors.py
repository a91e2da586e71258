"""The package's own exception, and how messages name a tensor."""


class FormatError(ValueError):
    """A file is damaged, past a limit, or uses a feature that is not supported."""


def label(name: str) -> str:
    """The words with which a message about a tensor starts."""
    return f"tensor {name!r}" if name else "unnamed tensor"
