"""The tabs that other tests rely on do notice what goes wrong in them."""

import pytest

FAULTS = [
    'console.assert(1 > 2, "went wrong")',
    'console.error("went wrong")',
    'setTimeout(() => { throw new Error("went wrong") })',
    'Promise.reject(new Error("went wrong"))',
]


def test_a_fault_in_the_page_fails_the_test(any_spare_tab):
    for fault in FAULTS:
        # From a script of the page's own: a browser tells less about a driver's.
        any_spare_tab(
            """document.head.append(Object.assign(document.createElement("script"), { text }));
            await sleep(100);""",
            text=fault,
        )
        with pytest.raises(AssertionError, match="went wrong"):
            any_spare_tab.check_console()
    with pytest.raises(Exception, match="went wrong"):
        any_spare_tab('throw new Error("went wrong")')
