"""The kinds of start that browser tests run after, and the choice that `--starts` makes."""

import argparse
from typing import NamedTuple


class Start(NamedTuple):
    browser: str
    function: str
    # The earlier visit whose snapshot it restores.
    first_visit: str | None = None


STARTS = {
    "cold": Start("chromium", "load"),
    "snapshot": Start("chromium", "load", first_visit="cold"),
    "worker": Start("chromium", "spawn", first_visit="cold"),
    "firefox": Start("firefox", "load"),
    "firefox-worker": Start("firefox", "spawn", first_visit="firefox"),
    "webkit": Start("webkit", "load"),
    "webkit-worker": Start("webkit", "spawn", first_visit="webkit"),
}
ONE_FOR_EACH_BROWSER = [kind for kind, start in STARTS.items() if not start.first_visit]


def kinds(browser=None, function=None):
    return [
        kind
        for kind, start in STARTS.items()
        if browser in (None, start.browser) and function in (None, start.function)
    ]


# These fixtures run a test once, on the first of their kinds that was chosen.
PREFERENCES = {
    "page_js": ["snapshot", *kinds(function="load")],
    "worker_js": kinds(function="spawn"),
    "spare_tab": ["snapshot", *STARTS],
    "browser": kinds(browser="chromium"),
}


def parse_starts(text):
    chosen = text.split(",")
    if not set(chosen) <= set(STARTS):
        raise argparse.ArgumentTypeError(f"expected some of {','.join(STARTS)}, got {text}")
    return chosen


def kind_for(fixture, config):
    chosen = config.getoption("starts")
    return next((kind for kind in PREFERENCES[fixture] if kind in chosen), None)


def is_chosen(test):
    """Whether `test` can run on the chosen kinds. A parameter names a kind by its value."""
    params = test.callspec.params.values() if hasattr(test, "callspec") else []
    named = [value for value in params if isinstance(value, str) and value in STARTS]
    if "new_tab" in test.fixturenames and not set(named) <= set(test.config.getoption("starts")):
        return False
    return all(kind_for(name, test.config) for name in PREFERENCES if name in test.fixturenames)
