"""The session that a script sees."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from mstensor.onnx.containers import find_containers
from mstensor.onnx.external import weight_files, with_nested_weights
from mstensor.onnx.model import Model
from mstensor.onnx.versions import VersionError, opset_limit, restamped

from ._engine import EngineSession
from ._files import read_model, read_weights
from ._metadata import ModelMetadata, NodeArg
from ._options import RunOptions, SessionOptions, check_run_options
from ._unsupported import unsupported
from .capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, _error

_CPU = "CPUExecutionProvider"
_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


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
        data, folder = read_model(path_or_bytes)
        # The engine knows the files by their names alone.
        config = dict(options._config)
        read = cache(partial(read_weights, Path(config.pop(_WEIGHTS_FOLDER, "") or folder)))
        try:
            model = with_nested_weights(Model(data), read)
            files = {name: read(name) for name in weight_files(model)}
            self._metadata, types = ModelMetadata(model), model.port_types()
            self._containers, addition = find_containers(model)
            onnx = restamped(model, addition)
        except ValueError:
            message = "Failed to load model because protobuf parsing failed."
            raise _error(InvalidProtobuf, message) from None
        except VersionError as error:
            raise _error(Fail, str(error)) from None
        level = options.graph_optimization_level
        settings = {"optimisation": level, "axes": options._axes, "config": config}
        self._engine = EngineSession(onnx, files, settings, types, opset_limit(model))
        # The engine's outputs include the containers' parts.
        self._outputs = [port for port in self._engine.outputs if port.name in types]

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Any]:
        """The named outputs, or all of them, for inputs by name."""
        if run_options is not None:
            check_run_options(run_options)
        if isinstance(output_names, str):
            raise TypeError(f"output_names: expected a list of names or None, got {output_names!r}")
        if not self._containers:
            return self._engine.run(output_names or (), input_feed)
        wanted = output_names or [port.name for port in self._outputs]
        found = [self._containers.get(name) for name in wanted]
        parts = [each.parts if each else [name] for name, each in zip(wanted, found, strict=True)]
        tensors = iter(self._engine.run([name for names in parts for name in names], input_feed))
        return [
            each.build(list(islice(tensors, len(each.parts)))) if each else next(tensors)
            for each in found
        ]

    def get_inputs(self) -> list[NodeArg]:
        """Each input's name, type and shape."""
        return _copies(self._engine.inputs)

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


def _check_providers(providers: Sequence[str | tuple[str, Any]]) -> None:
    for provider in providers:
        name = provider if isinstance(provider, str) else provider[0]
        if name != _CPU:
            message = f"Specified provider {name!r} is not in available provider names."
            warnings.warn(f"{message}Available providers: {_CPU!r}", stacklevel=3)


def _copies(ports: list[NodeArg]) -> list[NodeArg]:
    """Scripts change a `shape` in place, to fill in its batch."""
    return [NodeArg(port.name, port.type, list(port.shape)) for port in ports]
