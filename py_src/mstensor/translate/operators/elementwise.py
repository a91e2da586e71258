"""Operators that work element by element, broadcasting as NumPy does."""

from functools import reduce

from ...errors import FormatError
from ..arithmetic import (
    NUMBERED_TYPES,
    apply,
    carried,
    cast,
    floats,
    numbers,
    scalar,
    select,
    unify,
)
from ..graph import BOOL, FLOAT, INT32, INT64, DType, Value, emit
from ..layout import transpose
from ..registry import choice, only, operator, real
from ..vectors import fixed_one
from .activations import FUSED, activate


def _of_floats(name: str) -> None:
    operator(name)(lambda x: apply(name, floats(x)))


def _of_numbers(name: str) -> None:
    operator(name)(lambda x: apply(name, numbers(x)))


def _combine(op: str, a: Value, b: Value, **attributes: int) -> Value:
    a, b = unify(numbers(a), numbers(b))
    return apply(op, a, b, **attributes)


def _binary(name: str, op: str, **attributes: int) -> None:
    operator(name)(lambda a, b: _combine(op, a, b, **attributes))


def _fused_binary(name: str, op: str) -> None:
    @operator(name, activation_type=FUSED)
    def translate(a: Value, b: Value, *, activation_type: str) -> Value:
        return activate(_combine(op, a, b), activation_type)


def _logical(op: str, *operands: Value) -> Value:
    """Numbers count as truth values too, and give 0 or 1 in their own type."""
    return cast(apply(op, *(cast(operand, BOOL) for operand in operands)), operands[0].dtype)


_of_numbers("Abs")
_of_numbers("Neg")
_of_floats("Ceil")
_of_floats("Cos")
_of_floats("Erf")
_of_floats("Floor")
_of_floats("Log")
_of_floats("Reciprocal")
_of_floats("Round")
_of_floats("Sin")
_of_floats("Sqrt")
_fused_binary("AddFusion", "Add")
_fused_binary("DivFusion", "Div")
_fused_binary("MulFusion", "Mul")
_fused_binary("SubFusion", "Sub")
_binary("Maximum", "Max")
_binary("Minimum", "Min")
_binary("Mod", "Mod", fmod=1)
_binary("RealDiv", "Div")
_binary("Equal", "Equal")
_binary("Greater", "Greater")
_binary("Less", "Less")
_binary("LessEqual", "LessOrEqual")
operator("GreaterEqual")(lambda a, b: _combine("LessOrEqual", b, a))
operator("NotEqual")(lambda a, b: apply("Not", _combine("Equal", a, b)))
operator("LogicalAnd")(lambda a, b: _logical("And", a, b))
operator("LogicalNot")(lambda x: _logical("Not", x))
operator("LogicalOr")(lambda a, b: _logical("Or", a, b))


@operator("Square")
def square(x: Value) -> Value:
    return _combine("Mul", x, x)


@operator("SquaredDifference")
def squared_difference(a: Value, b: Value) -> Value:
    return square(_combine("Sub", a, b))


@operator("FloorDiv")
def floor_divide(a: Value, b: Value) -> Value:
    a, b = unify(numbers(a), numbers(b))
    if a.dtype == FLOAT:
        return apply("Floor", apply("Div", a, b))
    # A device rounds integers toward zero.
    return apply("Div", a, b)


@operator("FloorMod")
def floor_mod(a: Value, b: Value) -> Value:
    a, b = unify(numbers(a), numbers(b))
    if a.dtype == FLOAT:
        return apply("Sub", a, apply("Mul", floor_divide(a, b), b))
    rest = apply("Mod", a, b, fmod=1)
    opposed = select(apply("Less", b, 0), apply("Greater", rest, 0), apply("Less", rest, 0))
    return select(opposed, apply("Add", rest, b), rest)


@operator("Log1p")
def log1p(x: Value) -> Value:
    """The quotient makes up for what adding 1 rounds away."""
    total = apply("Add", floats(x), 1)
    added = apply("Sub", total, 1)
    correction = select(apply("Equal", added, x), scalar(x, 1), apply("Div", x, added))
    return select(apply("Equal", added, 0), x, apply("Mul", apply("Log", total), correction))


@operator("Rsqrt")
def rsqrt(x: Value) -> Value:
    return apply("Reciprocal", apply("Sqrt", floats(x)))


# With any other base, scale or shift, devices do not compute what the fields describe.
@operator("ExpFusion", base=only(real(-1), -1), scale=only(real(1), 1), shift=only(real(), 0))
def exp(x: Value) -> Value:
    return apply("Exp", floats(x))


@operator("PowFusion", scale=real(1), shift=real())
def power(x: Value, exponent: Value, *, scale: float, shift: float) -> Value:
    base = floats(x) if scale == 1 else apply("Mul", floats(x), scale)
    base = base if shift == 0 else apply("Add", base, shift)
    return apply("Pow", base, cast(exponent, x.dtype))


@operator("Eltwise", mode=choice("PROD", "SUM", "MAXIMUM"))
def eltwise(a: Value, b: Value, *others: Value, mode: str) -> Value:
    op = {"PROD": "Mul", "SUM": "Add", "MAXIMUM": "Max"}[mode]
    return reduce(lambda total, each: _combine(op, total, each), [b, *others], a)


@operator("AddN")
def add_all(first: Value, *others: Value) -> Value:
    return eltwise(first, *others, mode="SUM") if others else first


def numbered_type(number: int) -> DType:
    if number not in NUMBERED_TYPES:
        raise FormatError(f"data type {number} is not supported")
    return NUMBERED_TYPES[number]


@operator("Cast")
def cast_to(x: Value, type_number: Value) -> Value:
    return carried(cast(x, numbered_type(fixed_one(type_number, "the type"))))


@operator("NonZero")
def non_zero(x: Value) -> Value:
    return cast(emit("NonZero", [cast(x, BOOL)], [max(x.rank, 1), None], dtype=INT64), INT32)


@operator("Select")
def choose(condition: Value, a: Value, b: Value) -> Value:
    return where(condition, a, b)


@operator("Where")
def where(condition: Value, a: Value | None = None, b: Value | None = None) -> Value:
    truth = cast(condition, BOOL)
    if a is None:
        return transpose(non_zero(truth), (1, 0))
    if b is None:
        raise FormatError("expected 1 or 3 inputs, got 2")
    return select(truth, *unify(a, b))
