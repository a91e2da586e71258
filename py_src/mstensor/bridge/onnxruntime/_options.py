"""The options of a session, and of a run."""

from enum import IntEnum
from typing import Any, NoReturn

from ._unsupported import unsupported
from .capi.onnxruntime_pybind11_state import Fail, _error


class GraphOptimizationLevel(IntEnum):
    """How much the engine rewrites a graph before it runs it."""

    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(IntEnum):
    """Has no effect: nodes run one after another."""

    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


# They change only speed, memory and logging on a desktop, and nothing here.
_LOGGING = {"log_severity_level": -1, "log_verbosity_level": 0, "logid": ""}
_HINTS = _LOGGING | {
    "enable_cpu_mem_arena": True,
    "enable_mem_pattern": True,
    "enable_mem_reuse": True,
    "execution_mode": ExecutionMode.ORT_SEQUENTIAL,
    "inter_op_num_threads": 0,
    "intra_op_num_threads": 0,
    "use_deterministic_compute": False,
}
# They would write files, so they may only be off.
_OFF = {"enable_profiling": False, "optimized_model_filepath": ""}


class _Options:
    """Has the attributes that it was made with, and refuses others."""

    _config: dict[str, str]

    def _entry(self, key: str) -> str:
        if key not in self._config:
            raise RuntimeError(f"{type(self).__name__} does not have configuration with key: {key}")
        return self._config[key]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self) or (name in _OFF and value):
            self.__getattr__(name)
        is_level = name == "graph_optimization_level"
        vars(self)[name] = GraphOptimizationLevel(value) if is_level else value

    def __getattr__(self, name: str) -> NoReturn:
        unsupported(f"{type(self).__name__}.{name}")


class SessionOptions(_Options):
    """Options for `InferenceSession`. Those for threads, memory and logging have no effect.

    >>> options = SessionOptions()
    >>> options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_BASIC
    """

    graph_optimization_level: GraphOptimizationLevel
    _axes: dict[str, int]

    def __init__(self) -> None:
        level = GraphOptimizationLevel.ORT_ENABLE_ALL
        vars(self).update(_HINTS, **_OFF, graph_optimization_level=level, _axes={}, _config={})

    def add_free_dimension_override_by_name(self, name: str, length: int) -> None:
        """Fix the length of the dynamic axes that have this name."""
        self._axes[name] = int(length)

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Pass a setting on to the engine."""
        self._config[key] = value

    def get_session_config_entry(self, key: str) -> str:
        """A setting that `add_session_config_entry` was given."""
        return self._entry(key)


class RunOptions(_Options):
    """Options for `InferenceSession.run`. Only `terminate` has an effect: the run then fails."""

    terminate: bool

    def __init__(self) -> None:
        vars(self).update(_LOGGING, only_execute_path_to_fetches=False, terminate=False, _config={})

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Has no effect: such settings concern a desktop's memory and other providers."""
        self._config[key] = value

    def get_run_config_entry(self, key: str) -> str:
        """A setting that `add_run_config_entry` was given."""
        return self._entry(key)


def check_run_options(options: object) -> None:
    if not isinstance(options, RunOptions):
        raise TypeError(f"run_options: expected RunOptions, got {type(options).__name__}")
    if options.terminate:
        raise _error(Fail, "Exiting due to terminate flag being set to true.")
