"""A quick, seeded run of each fuzz target."""

from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mstensor import FormatError, limits, read
from tests.fuzz.targets import TARGETS

EDITS = st.lists(
    st.tuples(
        st.integers(0, 2**16),
        st.binary(min_size=1, max_size=4) | st.sampled_from([b"\0" * 4, b"\xff" * 4, b"\x7f"]),
    ),
    min_size=1,
    max_size=4,
)


@cache
def seeds(name):
    return TARGETS[name][1]()


@pytest.mark.parametrize("name", [name for name in TARGETS if name != "translator"])
def test_seeds_are_valid(name):
    for seed in seeds(name):
        TARGETS[name][0](seed)
        # These two try several readings of their bytes, and so let a FormatError pass.
        if name in ("numpy", "safetensors"):
            assert read(seed)


@pytest.mark.filterwarnings("ignore:left out of")
@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=150)
@given(st.integers(0, 2**16), EDITS)
def test_damage_gives_a_result_or_a_format_error(name, choice, edits):
    data = bytearray(seeds(name)[choice % len(seeds(name))])
    for position, patch in edits:
        start = position % len(data)
        data[start : start + len(patch)] = patch
    with pytest.MonkeyPatch.context() as patched, suppress(FormatError):
        patched.setattr(limits, "DECODED_ALLOWANCE_BYTES", 2**22)
        TARGETS[name][0](bytes(data))
