"""urllib in the runtime, against urllib on the desktop, with a server on loopback."""

import gzip
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.e2e.install.commands import run
from tests.paths import DIST

BODIES = {
    "/table.csv": b"1,2\n3,4\n",
    "/bytes": bytes(range(256)) * 3,
    "/bom": "a,b\r\n".encode("utf-8-sig"),
    "/accents": "é,ü\r\n".encode("utf-8-sig"),
    "/utf16": "a,b\r\n".encode("utf-16"),
    "/empty": b"",
}
SOURCE = """
import io, json, tempfile, contextlib
from urllib.error import HTTPError
from urllib.request import Request, urlopen, urlretrieve
import numpy as np

def fetch(url, data=None, **options):
    try:
        response = urlopen(Request(url, data, **options))
    except HTTPError as error:
        response = error
    with response:
        lines = [line.hex() for line in response]
        kind = response.headers.get_content_type()
    return [type(response).__name__, response.status, response.reason, response.url, kind, lines]

def results(base):
    names = ["bytes", "bom", "accents", "empty", "bytes?gzip", "bom?gzip", "accents?gzip"]
    names += ["table.csv?gzip", "moved", "absent"]
    found = [fetch(f"{base}/{name}") for name in names]
    found.append(fetch(f"{base}/echo", b"\\0\\xff", headers={"X-Note": "a", "User-Agent": "b"}))
    found.append(fetch(f"{base}/echo", b"1", method="PUT"))
    found.append(fetch(f"{base}/bytes", method="HEAD"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        found.append(np.loadtxt(f"{base}/table.csv", delimiter=",").tolist())
        found.append(open(urlretrieve(f"{base}/bytes?gzip", "saved")[0], "rb").read().hex())
    return json.dumps([*found, urlopen("data:,a").read().decode()])

def read(url, timeout=None): return urlopen(url, timeout=timeout).read().hex()
"""


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        path, _, query = self.path.partition("?")
        status, body, headers = 200, BODIES.get(path), {"Content-Type": "text/csv"}
        if query != "private":
            allowed = (f"Access-Control-Allow-{each}" for each in ("Origin", "Methods", "Headers"))
            headers |= dict.fromkeys(allowed, "*")
        if path == "/echo":
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = f"{self.command} {self.headers['X-Note']} ".encode() + sent
        elif path == "/moved":
            status, body, headers["Location"] = 302, b"", "/table.csv"
        elif path == "/slow":
            self.server.stopped.wait()
        if body is None:
            status, body = 404, b"no such file"
        if query == "gzip" and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_OPTIONS = do_POST = do_PUT = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def base():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stopped = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.stopped.set()
        server.shutdown()


@pytest.fixture(scope="module")
def desktop(base):
    exec(SOURCE, names := {})
    return json.loads(names["results"](base))


def test_results_are_the_desktops(any_js, base, desktop):
    any_js.expect_errors("404")
    script = "using py = await rt.module(source); return JSON.parse(await py.results(base))"
    assert any_js(script, source=SOURCE, base=base) == desktop


def test_in_node(base, desktop, tmp_path):
    script = f"""import {{ load }} from {json.dumps((DIST / "index.js").as_uri())};
        const py = await (await load()).module({json.dumps(SOURCE)});
        console.log(py.results("{base}"));
        try {{ py.read("{base}/slow", 0.2); }} catch (error) {{ console.log(error.type); }}"""
    results, failure = run("node", "--input-type=module", input=script, cwd=tmp_path).splitlines()
    assert (json.loads(results), failure) == (desktop, "TimeoutError")


def test_the_pages_rules_hold(any_js, base):
    any_js.expect_errors("CORS|Failed to load|Cross-Origin|Access-Control|access control")
    failure = any_js(
        "using py = await rt.module(source); return await caught(() => py.read(url))",
        source=SOURCE,
        url=f"{base}/bytes?private",
    )
    assert failure["type"] == "URLError"
    assert "Access-Control-Allow-Origin" in failure["message"]


@pytest.mark.parametrize("query", ["", "?gzip"])
def test_a_page_refuses_bytes_that_it_would_change(js, base, query):
    failure = js(
        "using py = await rt.module(source); return await caught(() => py.read(url))",
        source=SOURCE,
        url=f"{base}/utf16{query}",
    )
    assert "byte order mark" in failure["message"]


def test_a_worker_reads_any_bytes_and_can_time_out(worker_js, base):
    data, failure = worker_js(
        """using py = await rt.module(source);
        const data = await py.read(`${base}/utf16`);
        return [data, await caught(() => py.read(`${base}/slow`, 0.2))];""",
        source=SOURCE,
        base=base,
    )
    assert (data, failure["type"]) == (BODIES["/utf16"].hex(), "TimeoutError")
