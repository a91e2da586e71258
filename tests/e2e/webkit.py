"""WebKitGTK, which is Safari's engine, over WebDriver and on a virtual screen."""

import json
import os
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

from tests.e2e.tab import RemoteTab
from tests.ports import free_port, wait_until_listening
from tests.programs import program_path

# WebDriver has no access to the console, so the page keeps its own errors.
KEEP_ERRORS = """
    const errors = (globalThis.consoleErrors = []);
    const withStack = (part) => (part?.stack ? `${part}\\n${part.stack}` : String(part));
    console.error = (...parts) => errors.push(parts.map(withStack).join(" "));
    console.assert = (holds, ...parts) => holds || errors.push(`Assertion failed ${parts}`);
    addEventListener("error", ({ message }) => errors.push(message));
    addEventListener("unhandledrejection", ({ reason }) => errors.push(withStack(reason)));
"""


class WebKit:
    def __init__(self, port):
        self._port = port
        self._path = "/session"
        wanted = {"timeouts": {"script": 600_000}}
        self._path += "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]
        # The browser would end with its last window, so this one stays.
        self.first_window = self.send("/window", method="GET")

    def send(self, command, method="POST", **params):
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request(method, self._path + command, json.dumps(params))
        with connection.getresponse() as response:
            value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def launched():
    driver = program_path("webkit")
    port = free_port()
    with _running([program_path("xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE) as screen:
        env = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}", "GDK_BACKEND": "x11"}
        with _running([driver, f"--port={port}"], env=env) as process:
            wait_until_listening(process, port)
            webkit = WebKit(port)
            try:
                yield webkit
            finally:
                webkit.send("", method="DELETE")


class WebKitTab(RemoteTab):
    def __init__(self, webkit, url):
        super().__init__()
        self._webkit = webkit
        webkit.send("/window", handle=webkit.first_window)
        self._window = webkit.send("/window/new", type="window")["handle"]
        self._send("/url", url=url)
        self._send("/execute/sync", script=KEEP_ERRORS, args=[])

    def _send(self, command, **params):
        self._webkit.send("/window", handle=self._window)
        return self._webkit.send(command, **params)

    def _evaluate(self, expression):
        script = f"return {expression}.then((text) => [text, consoleErrors.splice(0)])"
        text, errors = self._send("/execute/sync", script=script, args=[])
        self.errors += errors
        return text

    def close(self):
        self._send("/window", method="DELETE")
