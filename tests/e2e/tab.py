"""A page in which tests run JavaScript."""

import functools
import json
import re
import subprocess

import pytest

from tests.paths import ROOT

HELPERS = re.findall(
    r"^export (?:async )?(?:function|const) (\w+)",
    (ROOT / "tests" / "e2e" / "helpers.js").read_text(),
    re.MULTILINE,
)
PACKAGE = ["load", "spawn", "DataType", "Format", "PythonError", "DisposedError"]
IN_SCOPE = ", ".join([*PACKAGE, "RuntimeCrashedError", *HELPERS])


def as_function(body, arguments):
    return f"""async ({{ {", ".join(arguments)} }}) => {{
        const {{ {IN_SCOPE} }} = await import("/tests/e2e/helpers.js");
        {{ {body} }}
    }}"""


class BaseTab:
    """Calling it runs the body of an async function, with helpers.js and the keywords in scope."""

    def __init__(self):
        self.errors = []
        self._expected = []

    def expect_errors(self, pattern):
        """Let console errors that match pass, for this test."""
        self._expected.append(pattern)

    def check_console(self):
        errors, expected = self.errors[:], self._expected[:]
        self.errors.clear()
        self._expected.clear()
        unexpected = [text for text in errors if not any(re.search(p, text) for p in expected)]
        assert not unexpected, f"errors in the console: {unexpected}"


@functools.cache
def _lowered(function):
    """Defines `script`, with `using` lowered as most apps' builds have it."""
    source = f"const script = {function}"
    if not re.search(r"\busing\b", source):
        return f"{source};"
    command = [ROOT / "node_modules" / ".bin" / "esbuild", "--target=es2022"]
    return subprocess.check_output(command, input=source, text=True)


class RemoteTab(BaseTab):
    """A tab in a browser that Playwright does not drive. Arguments and results cross as JSON.

    A subclass's `_evaluate` gives the text that an expression's promise resolves to.
    """

    def __call__(self, body, **arguments):
        if re.search(r"\b(gc|collectUntil)\(", body):
            pytest.skip("only Chromium lets a script run the collector")
        text = self._evaluate(
            f"""(async () => {{
                {_lowered(as_function(body, arguments))}
                const outcome = await script({json.dumps(arguments)}).then(
                    (value) => ({{ value }}),
                    (error) => ({{ error: `${{error}}\\n${{error?.stack}}` }}));
                return JSON.stringify(outcome, (_, item) => item === undefined ? null : item);
            }})()"""
        )
        outcome = json.loads(text)
        assert "error" not in outcome, outcome["error"]
        return outcome["value"]

    @property
    def page(self):
        pytest.skip("this test needs Playwright, which drives Chromium alone")


class Tab(BaseTab):
    """A Playwright page."""

    def __init__(self, page, url):
        super().__init__()
        self.page = page
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.goto(url)

    def _note(self, message):
        if message.type in ("error", "assert"):
            self.errors.append(message.text)

    def __call__(self, body, **arguments):
        return self.page.evaluate(as_function(body, arguments), arguments)

    def close(self):
        self.page.close()
