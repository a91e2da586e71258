"""A session in the engine, which takes and gives only tensors.

js/engine/python-sessions.ts is the other side.
"""

import gc
import json
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mstensor.bridge.engine_import import running_engine
from mstensor.bridge.host import address_of
from mstensor.dtypes import Array
from mstensor.onnx.types import DTYPES, NAMES, NUMBERS, element_name

from ._inputs import as_array
from ._metadata import NodeArg
from ._unsupported import unsupported
from .capi.onnxruntime_pybind11_state import _BY_STATUS, Fail, InvalidArgument, _error

_DTYPES = {f"tensor({NAMES[number]})": dtype for number, dtype in DTYPES.items()}
_DTYPES |= {f"optional({name})": dtype for name, dtype in _DTYPES.items()}
_MUCH_BYTES = 2**26
# The size of each live session's model.
_sizes: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()


class _Request(NamedTuple):
    """A run, as the engine is told of it. Most programs make the same one again and again."""

    key: object
    text: str
    # The shape and dtype that each output had the last time.
    forms: list[tuple[list[int], np.dtype[Any]]]


class EngineSession:
    """`types` has the ports' types by name. `advice` is added to the engine's own faults."""

    def __init__(
        self,
        onnx: memoryview,
        files: Mapping[str, memoryview],
        options: Mapping[str, object],
        types: Mapping[str, str],
        advice: str,
    ) -> None:
        self._advice = advice
        spans = [(name.removeprefix("./"), _span(data)) for name, data in files.items()]
        opening = json.dumps({"onnx": _span(onnx), "files": spans, "options": options})
        # A session at the top of a dropped module is in a cycle. Its memory is the engine's, so
        # nothing else would wake the collector.
        if sum(_sizes.values()) > _MUCH_BYTES and gc.isenabled():
            gc.collect()
        engine = running_engine()
        self._id, *ports = self._read_reply(engine.open(opening))
        weakref.finalize(self, engine.release, self._id)
        _sizes[self] = sum(map(len, (onnx, *files.values())))
        self._run, self._collect = engine.run, engine.collect
        self.inputs, self.outputs = ([_node_arg(types, **port) for port in each] for each in ports)
        self._types = {port.name: port.type for port in self.inputs}
        self._output_types = {port.name: port.type for port in self.outputs}
        self._optional = {name for name, kind in self._types.items() if kind.startswith("optional")}
        # Those whose elements need no look: a bool's byte may be other than 0 and 1.
        dtypes = {name: _DTYPES[kind] for name, kind in self._types.items() if kind in _DTYPES}
        self._plain_dtypes = {name: each for name, each in dtypes.items() if each.kind not in "bO"}
        self._last = _Request(None, "", [])

    def run(self, wanted: Sequence[str], feed: Mapping[str, Any]) -> list[Array]:
        # Written for speed: on a small model, each step here counts.
        arrays = {}
        key: list[object] = [tuple(wanted)]
        for name, array in feed.items():
            is_ready = type(array) is np.ndarray and array.dtype is self._plain_dtypes.get(name)
            if not (is_ready and array.flags.c_contiguous):
                if array is None and name in self._optional:
                    continue
                array = self._as_array(name, array)
                # Strings travel in the request itself.
                key.append(array.dtype.hasobject and array.tolist())
            arrays[name] = array
            key += name, array.dtype, array.shape
        request = self._last
        if key != request.key:
            request = _Request(key, json.dumps(self._fields(wanted, arrays)), [])
        outputs = [np.empty(shape, dtype) for shape, dtype in request.forms]
        reply = self._run(self._id, request.text, *map(address_of, [*arrays.values(), *outputs]))
        if not reply:
            return outputs
        names = wanted or self._output_types
        outputs = [
            np.array(strings, object).reshape(shape)
            if strings
            else np.empty(shape, _DTYPES[self._output_types[name]])
            for name, (shape, strings) in zip(names, self._read_reply(reply), strict=True)
        ]
        self._collect(*map(address_of, outputs))
        if not any(each.dtype.hasobject for each in outputs):
            text = json.dumps(json.loads(request.text) | {"expected": reply})
            self._last = _Request(key, text, [(list(each.shape), each.dtype) for each in outputs])
        return outputs

    def _as_array(self, name: str, value: object) -> Array:
        kind = self._types.get(name, "")
        if kind and kind not in _DTYPES:
            unsupported(f"the input {name!r}, a {kind},")
        return as_array(name, value, _DTYPES.get(kind))

    def _fields(self, wanted: Sequence[str], arrays: dict[str, Array]) -> dict[str, object]:
        names = list(arrays)
        if missing := [name for name in self._types if name not in {*names, *self._optional}]:
            raise ValueError(f"Required inputs ({missing}) are missing from input feed ({names}).")
        outputs = []
        for name in wanted or self._output_types:
            kind = self._output_types.get(name)
            if kind is None:
                raise _error(InvalidArgument, f"Invalid output name:{name}")
            if kind not in _DTYPES:
                unsupported(f"the output {name!r}, a {kind},")
            outputs.append((name, "strings" if _DTYPES[kind].hasobject else _DTYPES[kind].itemsize))
        inputs = [
            (name, NUMBERS[x.dtype], x.shape, list(x.flat) if x.dtype.hasobject else x.nbytes)
            for name, x in arrays.items()
        ]
        return {"inputs": inputs, "wanted": outputs}

    def _read_reply(self, text: str) -> list[Any]:
        reply: list[Any] | dict[str, Any] = json.loads(text)
        if isinstance(reply, list):
            return reply
        kind, message = _BY_STATUS.get(reply["code"], Fail), reply["message"]
        if self._advice and kind is not InvalidArgument:
            message += f"\n{self._advice}"
        raise _error(kind, message)


def _node_arg(types: Mapping[str, str], name: str, type: int, shape: list[Any]) -> NodeArg:
    """The engine tells only a tensor's type."""
    return NodeArg(name, f"tensor({element_name(type)})" if type else types[name], shape)


def _span(data: memoryview) -> tuple[int, int]:
    return address_of(np.frombuffer(data, np.uint8)), len(data)
