"""Runs a function on the desktop and in the runtime under Node, and compares the two.

`run` has the steps in order. The desktop hands the runtime a copy of this package, which a page
never fetches, so both sides run the same `in_runtime` and all that it imports.
"""


class CannotCheck(RuntimeError):
    """The results could not be compared, so nothing is known about them."""
