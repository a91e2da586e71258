"""ONNX Runtime's exceptions, under the names that they have on a desktop."""


class Fail(Exception): ...


class InvalidArgument(Exception): ...


class NoSuchFile(Exception): ...


class RuntimeException(Exception): ...


class InvalidProtobuf(Exception): ...


class NotImplemented(Exception): ...


class InvalidGraph(Exception): ...


_BY_STATUS: dict[int, tuple[str, type[Exception]]] = {
    1: ("FAIL", Fail),
    2: ("INVALID_ARGUMENT", InvalidArgument),
    3: ("NO_SUCHFILE", NoSuchFile),
    6: ("RUNTIME_EXCEPTION", RuntimeException),
    7: ("INVALID_PROTOBUF", InvalidProtobuf),
    9: ("NOT_IMPLEMENTED", NotImplemented),
    10: ("INVALID_GRAPH", InvalidGraph),
}


def _error(code: int, message: str) -> Exception:
    name, kind = _BY_STATUS.get(code, _BY_STATUS[1])
    return kind(f"[ONNXRuntimeError] : {code} : {name} : {message}")
