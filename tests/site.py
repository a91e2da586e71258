"""A static server on loopback, for the browser tests and the benchmarks."""

import functools
import gzip
import threading
import time
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.paths import DATA, DIST, PUBLIC, ROOT

MOUNTS = {
    "/dist/": DIST,
    "/data/": DATA,
    "/public/": PUBLIC,
    "/samples/": ROOT / "web" / "samples",
    "/node_modules/": ROOT / "node_modules",
    "/build/": ROOT / "build",
    "/tests/": ROOT / "tests",
}
BLANK = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>test</title>'


class Site:
    """Serves `mounts`, and a blank page at "/".

    `answers` maps a part of a path to the (status, content type, body) that replaces its file.
    """

    def __init__(self, mounts=MOUNTS, headers=None):
        self.mounts = dict(mounts)
        self.headers = dict(headers or {})
        self.answers = {}
        self.requests = []
        self.logins = set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class RemoteSite(Site):
    """A site that gzips its files, behind one link with this speed and round-trip time."""

    def __init__(self, megabits_a_second, latency, **options):
        super().__init__(**options)
        self._server.RequestHandlerClass = _RemoteHandler
        self.latency = latency
        self._seconds_a_byte = 8e-6 / megabits_a_second
        self._free_at = 0
        self._lock = threading.Lock()

    def wait_for_link(self, size):
        with self._lock:
            # The slack makes up for sleeping too long.
            start = max(self._free_at, time.monotonic() - 0.01)
            self._free_at = due = start + size * self._seconds_a_byte
        time.sleep(max(0, due - time.monotonic()))


@functools.cache
def gzipped(file):
    return gzip.compress(file.read_bytes(), 6)


class _Handler(SimpleHTTPRequestHandler):
    def handle(self):
        # A page that closes, or aborts a download, is no fault.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        site, path = self.server.site, urlsplit(self.path).path
        site.requests.append(path)
        site.logins.add(self.headers["Authorization"])
        answer = next((answer for part, answer in site.answers.items() if part in path), None)
        if answer is None and path == "/" and "/" not in site.mounts:
            answer = (200, "text/html", BLANK)
        if answer is None:
            super().do_GET()
            return
        status, content_type, body = answer
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def translate_path(self, path):
        path = unquote(urlsplit(path).path)
        for prefix, folder in self.server.site.mounts.items():
            if path.startswith(prefix) and ".." not in path:
                return f"{folder}/{path.removeprefix(prefix)}"
        return ""

    def end_headers(self):
        for name, value in self.server.site.headers.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, *args):
        pass


class _RemoteHandler(_Handler):
    def do_GET(self):
        site, file = self.server.site, Path(self.translate_path(self.path))
        time.sleep(site.latency)
        if not file.is_file():
            super().do_GET()
            return
        site.requests.append(urlsplit(self.path).path)
        is_packed = file.suffix in (".bin", ".whl", ".zip")
        body = file.read_bytes() if is_packed else gzipped(file)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Length", str(len(body)))
        if not is_packed:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        for start in range(0, len(body), 16384):
            chunk = body[start : start + 16384]
            site.wait_for_link(len(chunk))
            self.wfile.write(chunk)
