"""Sessions; js/engine/python-sessions.ts is the other side."""

import gc
import json
import os
import warnings
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

import mstensor
from mstensor.bridge.engine_import import running_engine
from mstensor.bridge.host import address_of
from mstensor.dtypes import DATA_TYPES, NUMPY_DTYPES, Array

from ._metadata import ModelMetadata, NodeArg, describe, node_arg
from ._options import SessionOptions
from ._unsupported import unsupported
from .capi.onnxruntime_pybind11_state import _error

_CPU = "CPUExecutionProvider"
_INVALID_ARGUMENT, _NO_SUCH_FILE, _INVALID_PROTOBUF = 2, 3, 7
_ONNX_NAMES = {"float32": "float", "float64": "double"}
_DTYPES = {f"tensor({_ONNX_NAMES.get(each.name, each.name)})": each for each in DATA_TYPES}
_MUCH_BYTES = 2**26
# The size of each live session's model.
_sizes: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()


class _Request(NamedTuple):
    """A run, as the engine is told of it. Most programs make the same one again and again."""

    key: object
    fields: dict[str, object]
    text: str
    # The shape and dtype that each output had the last time.
    forms: list[tuple[list[int], np.dtype[Any]]]


def get_available_providers() -> list[str]:
    """Always `["CPUExecutionProvider"]`."""
    return [_CPU]


class InferenceSession:
    """An ONNX or .ms model, from a path or bytes, ready to run. It is freed with this object.

    >>> session = InferenceSession("model.onnx")
    >>> (scores,) = session.run(None, {"image": batch})
    """

    def __init__(
        self,
        path_or_bytes: str | os.PathLike[str] | bytes,
        sess_options: SessionOptions | None = None,
        providers: Sequence[str | tuple[str, Any]] | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
        **others: object,
    ) -> None:
        for name in others:
            unsupported(f"InferenceSession's argument {name}")
        _check_providers([providers] if isinstance(providers, str) else providers or ())
        options = SessionOptions() if sess_options is None else sess_options
        if not isinstance(options, SessionOptions):
            raise TypeError(f"sess_options: expected SessionOptions, got {type(options).__name__}")
        onnx, folder = _read(path_or_bytes)
        try:
            self._metadata, names = describe(onnx.data)
        except ValueError:
            message = "Failed to load model because protobuf parsing failed."
            raise _error(_INVALID_PROTOBUF, message) from None
        files = {name: _read_weights(folder, name) for name in names}
        opening = {
            "onnx": _span(onnx),
            "files": [(name.removeprefix("./"), _span(data)) for name, data in files.items()],
            "options": {
                "optimisation": options.graph_optimization_level,
                "axes": options._axes,
                "config": options._config,
            },
        }
        # A session at the top of a dropped module is in a cycle. Its memory is the engine's, so
        # nothing else would wake the collector.
        if sum(_sizes.values()) > _MUCH_BYTES and gc.isenabled():
            gc.collect()
        engine = running_engine()
        self._id, inputs, outputs = _read_reply(engine.open(json.dumps(opening)))
        weakref.finalize(self, engine.release, self._id)
        _sizes[self] = sum(each.nbytes for each in (onnx, *files.values()))
        self._run, self._collect = engine.run, engine.collect
        self._inputs = [node_arg(**port) for port in inputs]
        self._outputs = [node_arg(**port) for port in outputs]
        self._dtypes = {port.name: _DTYPES.get(port.type) for port in self._inputs}
        # Those whose bytes need no look: a bool's may be other than 0 and 1.
        self._plain_dtypes = {name: each for name, each in self._dtypes.items() if each != np.bool}
        self._last = _Request(None, {}, "", [])

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: None = None,
    ) -> list[Array]:
        """The named outputs, or all of them, for inputs by name."""
        if run_options is not None:
            unsupported("run_options")
        # Written for speed: on a small model, each step here counts.
        arrays = []
        key: list[object] = [tuple(output_names or ())]
        for name, value in input_feed.items():
            is_ready = type(value) is np.ndarray and value.dtype is self._plain_dtypes.get(name)
            array = value if is_ready and value.flags.c_contiguous else self._as_array(name, value)
            arrays.append(array)
            key += name, array.dtype, array.shape
        request = self._last
        if key != request.key:
            fields = self._fields(output_names or (), list(input_feed), arrays)
            request = _Request(key, fields, json.dumps(fields), [])
        outputs = [np.empty(shape, dtype) for shape, dtype in request.forms]
        if reply := self._run(self._id, request.text, *map(address_of, arrays + outputs)):
            forms = [(shape, NUMPY_DTYPES[dtype]) for dtype, shape in _read_reply(reply)]
            text = json.dumps(request.fields | {"expected": reply})
            self._last = _Request(key, request.fields, text, forms)
            outputs = [np.empty(shape, dtype) for shape, dtype in forms]
            self._collect(*map(address_of, outputs))
        return outputs

    def get_inputs(self) -> list[NodeArg]:
        """Each input's name, type and shape."""
        return _copies(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        """Each output's name, type and shape."""
        return _copies(self._outputs)

    def get_providers(self) -> list[str]:
        """Always `["CPUExecutionProvider"]`."""
        return [_CPU]

    def get_modelmeta(self) -> ModelMetadata:
        """The model's producer, description and `custom_metadata_map`."""
        return self._metadata

    def __getattr__(self, name: str) -> NoReturn:
        unsupported(f"InferenceSession.{name}")

    def __reduce__(self) -> NoReturn:
        # A copy would outlive the engine's session.
        raise TypeError("an InferenceSession cannot be copied or pickled")

    def _as_array(self, name: str, value: Any) -> Array:
        dtype = self._dtypes.get(name)
        if dtype is None and name in self._dtypes:
            kind = next(port.type for port in self._inputs if port.name == name)
            unsupported(f"the input {name!r}, a {kind},")
        if isinstance(value, list):
            try:
                return np.array(value, dtype)
            except (TypeError, ValueError, OverflowError) as error:
                message = f"Could not create tensor from given input list for input {name!r}"
                raise RuntimeError(f"{message}: {error}") from None
        if not isinstance(value, np.ndarray):
            raise RuntimeError(
                f"Input must be a list of dictionaries or a single numpy array for input {name!r}."
            )
        array: Array = value
        kind = array.dtype.kind
        # NumPy's default integer has 64 bits on a desktop, and 32 here.
        if kind in "iu" and array.itemsize == 4 and dtype == f"{kind}8":
            return array.astype(dtype, order="C")
        if kind == "b":
            array = np.asarray(array.view(np.uint8) != 0)
        if array.flags.c_contiguous and array.dtype.isnative:
            return array
        return array.astype(array.dtype.newbyteorder("="), order="C")

    def _fields(
        self, wanted: Sequence[str], names: list[str], arrays: list[Array]
    ) -> dict[str, object]:
        if isinstance(wanted, str):
            raise TypeError(f"output_names: expected a list of names or None, got {wanted!r}")
        # An optional may be left out. The engine cannot say which are, but it misses the others.
        required = [port.name for port in self._inputs if port.type.startswith("tensor")]
        if missing := [name for name in required if name not in names]:
            raise ValueError(f"Required inputs ({missing}) are missing from input feed ({names}).")
        for name, array in zip(names, arrays, strict=True):
            expected = self._dtypes.get(name, array.dtype)
            if array.dtype != expected or array.dtype not in DATA_TYPES:
                raise _error(
                    _INVALID_ARGUMENT,
                    f"Unexpected input data type. Actual: ({_onnx_type(array.dtype)}) , "
                    f"expected: ({_onnx_type(expected)}) for input: {name}",
                )
        positions = {port.name: index for index, port in enumerate(self._outputs)}
        for name in wanted or positions:
            if name not in positions:
                raise _error(_INVALID_ARGUMENT, f"Invalid output name:{name}")
            if (kind := self._outputs[positions[name]].type) not in _DTYPES:
                unsupported(f"the output {name!r}, a {kind},")
        return {
            "inputs": [(DATA_TYPES[each.dtype], each.shape, each.nbytes) for each in arrays],
            "wanted": [positions[name] for name in wanted or positions],
            "names": None if names == list(self._dtypes) else names,
        }


def _check_providers(providers: Sequence[str | tuple[str, Any]]) -> None:
    for provider in providers:
        name = provider if isinstance(provider, str) else provider[0]
        if name != _CPU:
            message = f"Specified provider {name!r} is not in available provider names."
            warnings.warn(f"{message}Available providers: {_CPU!r}", stacklevel=3)


def _read(source: object) -> tuple[Array, Path | None]:
    """The ONNX model's bytes, and the folder of its file."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not path.is_file():
            message = f"Load model from {path} failed: File doesn't exist. Pass it in `files`."
            raise _error(_NO_SUCH_FILE, message)
        data, folder = memoryview(path.read_bytes()), path.parent
    # A Uint8Array from JavaScript comes as an array.
    elif isinstance(source, bytes | bytearray | memoryview | np.ndarray):
        data, folder = memoryview(source).cast("B"), None
    else:
        raise TypeError(f"Unable to load from type '{type(source)}'")
    identifier = bytes(data[4:8])
    if identifier == b"ORTM":
        unsupported("the .ort format")
    onnx = mstensor.to_onnx(data) if identifier == b"MSL2" else data
    return np.frombuffer(onnx, np.uint8), folder


def _read_weights(folder: Path | None, name: str) -> Array:
    path = (folder or Path()).resolve()
    file = (path / name).resolve()
    if not (file.is_relative_to(path) and file.is_file()):
        raise _error(_NO_SUCH_FILE, f"The model's weights are in {name!r}, which is not in {path}")
    return np.frombuffer(file.read_bytes(), np.uint8)


def _span(data: Array) -> tuple[int, int]:
    return address_of(data), data.nbytes


def _read_reply(text: str) -> list[Any]:
    reply: list[Any] | dict[str, Any] = json.loads(text)
    if isinstance(reply, dict):
        raise _error(**reply)
    return reply


def _onnx_type(dtype: Any) -> str:
    return f"tensor({_ONNX_NAMES.get(dtype.name, dtype.name)})"


def _copies(ports: list[NodeArg]) -> list[NodeArg]:
    """Scripts change a `shape` in place, to fill in its batch."""
    return [NodeArg(port.name, port.type, list(port.shape)) for port in ports]
