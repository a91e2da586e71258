"""Copies of tensors whose home is outside the heap; js/wire/loans.ts is the other side.

A write to an array cannot be seen as it happens, so JavaScript compares the copy with what it sent.
It does so when a call ends, and after every later call for as long as Python keeps the copy. Where
that would grow costly, a copy that nobody writes to becomes read-only instead.
"""

import gc
from collections.abc import Callable, Collection, Iterator
from sys import getrefcount

import numpy as np

from ..dtypes import Array
from .host import Host, address_of

# Costs are in bytes compared. Asking JavaScript at all costs about this much.
_LEAST_COST = 2**14
# What each call may always spend on kept copies that have never changed.
_FREE_COST = 2**17
# The search for their views takes about as long as comparing this much.
_SEARCH_COST = 2**25
# A generator gets its first steps in this many calls.
_LEAST_LOOKS = 4

READ_ONLY_REMEDY = (
    "If this is a tensor that Python has kept from an earlier call, it became read-only because "
    "a write would no longer reach JavaScript; keep its .copy(), or pass it to each call"
)


class Loan:
    """One copy. Python gets views on `memory`, whose count shows whether it still has one."""

    __slots__ = ("_alone", "calls", "id", "is_kept", "looks", "memory", "span", "stays_writable")

    def __init__(self, loan_id: int, fill: Callable[[], Array], is_kept: bool) -> None:
        self.id = loan_id
        self.memory = fill()
        self.span = address_of(self.memory), self.memory.nbytes
        self._alone = getrefcount(self.memory)
        self.is_kept = is_kept
        self.calls = self.looks = 0
        self.stays_writable = False

    def count_views(self) -> int:
        return getrefcount(self.memory) - self._alone


class Loans:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.open: dict[int, Loan] = {}
        self.has_locked = False
        self._wasted = 0

    def borrow(self, loan_id: int, fill: Callable[[], Array]) -> Loan:
        """For a call, which must give it to `write_back`."""
        if loan_id not in self.open:
            self.open[loan_id] = Loan(loan_id, fill, is_kept=False)
        loan = self.open[loan_id]
        loan.calls += 1
        return loan

    def keep(self, loan_id: int, fill: Callable[[], Array]) -> Loan:
        """For what a callback returns, which belongs to no call."""
        loan = self.open[loan_id] = Loan(loan_id, fill, is_kept=True)
        return loan

    def write_back(self, ending: Collection[Loan]) -> None:
        """Send the changes to the copies of a call that has ended, and to those that are kept."""
        for loan in ending:
            loan.calls -= 1
        cost = 0
        for loan in list(self.open.values()):
            if not loan.is_kept:
                if loan in ending:
                    self._host.write_back(loan.id, *loan.span, not loan.calls)
            elif self._host.write_back(loan.id, *loan.span, False):
                loan.stays_writable = True
            elif not loan.stays_writable:
                loan.looks += 1
                cost += max(loan.memory.nbytes, _LEAST_COST)
        self._wasted = self._wasted + cost if cost > _FREE_COST else 0

    def tidy(self, given_away: Collection[Loan] = ()) -> None:
        """After `write_back`, once the call holds nothing: see which copies Python still has."""
        for loan in [each for each in self.open.values() if not each.calls]:
            if not loan.count_views() or (loan in given_away and not loan.is_kept):
                self._end(loan)
            elif not loan.is_kept:
                loan.is_kept = True
                self._host.keep_loan(loan.id, *loan.span)
        if self._wasted > _SEARCH_COST:
            self._lock_unwritten()

    def end_dropped(self) -> None:
        """Between calls, or in a long one: free the kept copies that Python has let go of."""
        for loan in list(self.open.values()):
            if loan.is_kept and not loan.calls and not loan.count_views():
                self._host.write_back(loan.id, *loan.span, False)
                self._end(loan)

    def _end(self, loan: Loan) -> None:
        del self.open[loan.id]
        if loan.is_kept:
            self._host.end_loan(loan.id)

    def _lock_unwritten(self) -> None:
        due = {
            id(loan.memory): loan
            for loan in self.open.values()
            if loan.looks >= _LEAST_LOOKS and not (loan.calls or loan.stays_writable)
        }
        if not due:
            return
        self._wasted = 0
        found: dict[int, dict[int, Array | memoryview]] = {key: {} for key in due}
        for view in _all_views():
            if id(view) not in due:
                found.get(id(_owner_of(view)), {})[id(view)] = view
        for key, loan in due.items():
            arrays = [view for view in found[key].values() if isinstance(view, np.ndarray)]
            direct = sum(array.base is loan.memory for array in arrays)
            # A view that is hidden, or is no array, cannot be locked, and so must be watched.
            loan.stays_writable = len(arrays) < len(found[key]) or direct < loan.count_views()
            if not loan.stays_writable:
                for array in (*arrays, loan.memory):
                    array.flags.writeable = False
                self.has_locked = True
                self._end(loan)


def _all_views() -> Iterator[Array | memoryview]:
    """The collector lists neither arrays nor tuples of them, but it knows what holds them."""
    holders = gc.get_objects()
    while holders:
        held = gc.get_referents(*holders)
        # Not isinstance, which would ask a proxy for its class.
        yield from (each for each in held if issubclass(type(each), (np.ndarray, memoryview)))
        holders = [each for each in held if type(each) is tuple and not gc.is_tracked(each)]


def _owner_of(view: object) -> object:
    while True:
        try:
            base = view.obj if type(view) is memoryview else getattr(view, "base", None)
        except ValueError:  # The memoryview has been released.
            base = None
        if base is None:
            return view
        view = base
