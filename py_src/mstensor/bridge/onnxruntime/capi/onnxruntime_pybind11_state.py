"""ONNX Runtime's exceptions, under the names that they have on a desktop."""


class Fail(Exception): ...


class InvalidArgument(Exception): ...


class NoSuchFile(Exception): ...


class RuntimeException(Exception): ...


class InvalidProtobuf(Exception): ...


class NotImplemented(Exception): ...


class InvalidGraph(Exception): ...


_STATUSES: dict[type[Exception], tuple[int, str]] = {
    Fail: (1, "FAIL"),
    InvalidArgument: (2, "INVALID_ARGUMENT"),
    NoSuchFile: (3, "NO_SUCHFILE"),
    RuntimeException: (6, "RUNTIME_EXCEPTION"),
    InvalidProtobuf: (7, "INVALID_PROTOBUF"),
    NotImplemented: (9, "NOT_IMPLEMENTED"),
    InvalidGraph: (10, "INVALID_GRAPH"),
}
_BY_STATUS = {code: kind for kind, (code, _) in _STATUSES.items()}


def _error(kind: type[Exception], message: str) -> Exception:
    code, name = _STATUSES[kind]
    return kind(f"[ONNXRuntimeError] : {code} : {name} : {message}")
