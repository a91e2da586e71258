"""Firefox over WebDriver BiDi, which it speaks without a driver program."""

import itertools
import json
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import websocket

from tests.e2e.tab import RemoteTab
from tests.programs import program_path


class Firefox:
    def __init__(self, address):
        self._socket = websocket.create_connection(f"{address}/session", suppress_origin=True)
        self._ids = itertools.count()
        self.tabs = {}
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        request = next(self._ids)
        self._socket.send(json.dumps({"id": request, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != request:
            entry = message["params"]
            if entry["level"] == "error" and (tab := self.tabs.get(entry["source"].get("context"))):
                tab.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def launched():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        log = Path(profile, "log")
        options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with log.open("w") as output:
            process = subprocess.Popen(
                [program_path("firefox"), *options], stderr=output, stdout=output
            )
        try:
            while not (found := re.search(r"ws://127\.0\.0\.1:\d+(?=\s)", log.read_text())):
                try:
                    process.wait(0.1)
                except subprocess.TimeoutExpired:
                    continue
                raise RuntimeError(f"Firefox did not start:\n{log.read_text()}")
            yield Firefox(found[0])
        finally:
            process.terminate()
            process.wait()


class FirefoxTab(RemoteTab):
    def __init__(self, firefox, url):
        super().__init__()
        self._firefox = firefox
        self._context = firefox.send("browsingContext.create", type="window")["context"]
        firefox.tabs[self._context] = self
        firefox.send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def _evaluate(self, expression):
        target = {"context": self._context}
        reply = self._firefox.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]["value"]

    def close(self):
        self._firefox.send("browsingContext.close", context=self._context)
