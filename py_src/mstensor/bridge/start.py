"""The last steps of every start; js/python/boot.ts is the other side."""

import errno
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader, SourcelessFileLoader

from .. import kernels
from . import stdlib


def finish(
    last_failure: Callable[[], str],
    use_kernels: bool | None,
    recursion_limit: int,
    system: object,
    is_ours: bool,
) -> None:
    """With None for `use_kernels`, or 0 for the limit, that stays as it is."""
    _explain_failed_reads(last_failure)
    stdlib.install(system, is_ours)
    if use_kernels is not None:
        switch_kernels(use_kernels)
    if recursion_limit:
        sys.setrecursionlimit(recursion_limit)


def switch_kernels(on: bool) -> None:
    if on:
        kernels.install()
    else:
        kernels.uninstall()


def _explain_failed_reads(last_failure: Callable[[], str]) -> None:
    """A module whose download fails would otherwise raise a bare "I/O error"."""
    for loader in (SourceFileLoader, SourcelessFileLoader):

        def get_data(
            self: object, path: str, read: Callable[..., bytes] = loader.get_data
        ) -> bytes:
            try:
                return read(self, path)
            except OSError as error:
                if error.errno != errno.EIO or not last_failure():
                    raise
                # Not an ImportError, which code takes to mean that it should do without.
                raise OSError(f"{path} has not been downloaded: {last_failure()}") from None

        loader.get_data = get_data  # type: ignore[method-assign]
