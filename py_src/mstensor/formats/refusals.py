"""How every reader says no: with a FormatError, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import FormatError


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise FormatError(f"expected at most {limit:,} {what}, got {amount:,}")


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Start each refusal with `subject`. A tensor rule that a file breaks is a refusal too."""
    try:
        yield
    except (ValueError, TypeError) as error:
        message = str(error).removeprefix(f"{subject}: ")
        raise FormatError(f"{subject}: {message}") from error


def preview(data: memoryview) -> str:
    """A file's start, which gives away an error page or a Git LFS pointer."""
    if len(data) <= 8:
        return f"only {bytes(data)!r}, so the file may be truncated" if data else "an empty file"
    return f"a file that starts with {bytes(data[:24])!r}"
