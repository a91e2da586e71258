"""Files as an image, which js/python/installed.ts puts in a page's file system."""

import json
import marshal
import warnings
import zlib
from collections.abc import Mapping
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash

# Bundlers turn a smaller file into a data: URL, which a strict policy forbids.
_MIN_SIZE = 8192
_SAMPLE = 1 << 18


def image_of(files: Mapping[str, bytes], sources: Mapping[str, str]) -> bytes:
    """`files` are by absolute path. `sources` is what Pyodide's `loadedPackages` is to say."""
    stored = {path: _deflated(files[path]) for path in sorted(files)}
    sizes = {path: [len(content), len(files[path])] for path, content in stored.items()}
    header = json.dumps({"sizes": sizes, "sources": sources}, separators=(",", ":"))
    return b"".join([header.encode(), b"\n", *stored.values()]).ljust(_MIN_SIZE)


def bytecode(path: str, source: bytes, is_checked: bool) -> tuple[str, bytes]:
    """The path and bytes of its .pyc. Python reads the source too only if it `is_checked`."""
    with warnings.catch_warnings(action="ignore"):
        code = compile(source, path, "exec", dont_inherit=True)
    flags = (3 if is_checked else 1).to_bytes(4, "little")
    return cache_from_source(path), MAGIC_NUMBER + flags + source_hash(source) + marshal.dumps(code)


def _deflated(content: bytes) -> bytes:
    """A model's weights would shrink too little to be worth inflating at each visit."""
    sample = content[len(content) // 2 :][:_SAMPLE]
    if len(sample) == _SAMPLE and len(zlib.compress(sample, 1)) > 0.8 * _SAMPLE:
        return content
    return min(content, zlib.compress(content, wbits=-15), key=len)
