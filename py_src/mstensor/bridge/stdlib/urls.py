"""`urllib.request` over the browser's requests, and so under the page's rules."""

import io
import json
import socket
from http.client import HTTPMessage, HTTPResponse, responses
from types import SimpleNamespace
from typing import Any
from urllib.error import URLError

from .. import stdlib

# The browser sets these itself. It refuses most of them, and the rest would need a preflight.
_BROWSERS_HEADERS = {
    *("accept-charset", "accept-encoding", "connection", "content-length", "cookie", "date"),
    *("dnt", "expect", "host", "keep-alive", "origin", "referer", "te", "trailer"),
    *("transfer-encoding", "upgrade", "user-agent", "via"),
}
# The body arrives whole and decoded.
_OUTDATED_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


def adapt(module: Any) -> None:
    module.HTTPHandler.http_open = module.HTTPSHandler.https_open = _open


def _open(handler: object, request: Any) -> HTTPResponse:
    timeout = request.timeout if isinstance(request.timeout, int | float) else None
    headers = [
        (name, value.decode("latin-1") if isinstance(value, bytes) else str(value))
        for name, value in request.header_items()
        if not (stdlib.system.inBrowser and _is_browsers(name))
        and name.lower() not in ("connection", "content-length", "host", "transfer-encoding")
    ]
    asked = {
        "method": request.get_method(),
        "url": request.full_url,
        "headers": headers,
        "timeoutMs": 1000 * (timeout or socket.getdefaulttimeout() or 0),
    }
    reply = stdlib.system.request(json.dumps(asked), _as_bytes(request.data))
    head = json.loads(reply.head)
    if head.get("failure") == "timeout":
        raise TimeoutError(f"{request.full_url} timed out")
    if "failure" in head:
        raise URLError(f"could not fetch {request.full_url}: {head['failure']}")
    # Allocated here, because only Python fails cleanly on a full heap.
    body = bytearray(reply.body.length)
    reply.body.assign_to(body)
    return _response(head, body, asked["method"])


def _is_browsers(header: str) -> bool:
    return header.lower() in _BROWSERS_HEADERS or header.lower().startswith(("proxy-", "sec-"))


def _as_bytes(data: Any) -> bytes | None:
    """A request's data is a buffer, a file, or an iterable of buffers."""
    if data is None:
        return None
    if hasattr(data, "read"):
        content = data.read()
        return content.encode("latin-1") if isinstance(content, str) else bytes(content)
    try:
        return memoryview(data).tobytes()
    except TypeError:
        return b"".join(data)


def _response(head: dict[str, Any], body: bytearray, method: str) -> HTTPResponse:
    headers = HTTPMessage()
    for name, value in head["headers"]:
        if method == "HEAD" or name not in _OUTDATED_HEADERS:
            headers[name.title()] = value
    if method != "HEAD":
        headers["Content-Length"] = str(len(body))
    connection: Any = SimpleNamespace(makefile=lambda mode: io.BufferedReader(io.BytesIO(body)))
    response: Any = HTTPResponse(connection, method=method)
    response.headers, response.url, response.version = headers, head["url"], 11
    response.status = response.code = head["status"]
    # HTTP/2 sends no words with the number.
    response.reason = response.msg = head["reason"] or responses.get(head["status"], "")
    response.length, response.chunked, response.will_close = len(body), False, True
    return response  # type: ignore[no-any-return]
