"""Adoption measures how this Python counts references, and copies if the counts tell nothing."""

import importlib
import sys

import numpy as np
import pytest

from mstensor.bridge import adoption

REAL_COUNT = sys.getrefcount


@pytest.fixture
def counting_with(monkeypatch):
    def reload(count):
        monkeypatch.setattr(sys, "getrefcount", count)
        importlib.reload(adoption)

    yield reload
    monkeypatch.undo()
    importlib.reload(adoption)


def verdicts():
    """For a fresh array and a view of one, and then for each with another owner."""
    kept, base = np.ones(2), np.ones(2)
    box = [np.ones(2), np.ones(2)[:], kept, base[:]]
    return [adoption.is_adoptable(box, index) for index in range(len(box))]


@pytest.mark.parametrize("offset", [-1, 0, 1])
def test_only_a_sole_owner_gives_its_array_up(counting_with, offset):
    counting_with(lambda value: REAL_COUNT(value) + offset)
    assert verdicts() == [True, True, False, False]


def test_nothing_is_adopted_where_counts_tell_nothing(counting_with):
    counting_with(lambda _: 2)
    assert verdicts() == [False] * 4
