"""A page in which tests run JavaScript."""

import re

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
        assert [text for text in errors if not any(re.search(p, text) for p in expected)] == []


class RemoteTab(BaseTab):
    """A tab in a browser that Playwright does not drive."""

    @property
    def page(self):
        pytest.skip("this test needs Playwright, which drives Chromium alone")


class Tab(BaseTab):
    """A Playwright page."""

    def __init__(self, page, url):
        super().__init__()
        self.page = page
        page.on("console", lambda each: each.type == "error" and self.errors.append(each.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.goto(url)

    def __call__(self, body, **arguments):
        return self.page.evaluate(as_function(body, arguments), arguments)

    def close(self):
        self.page.close()
