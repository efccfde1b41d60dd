"""Dtypes as arguments, and what a number becomes in another dtype."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import Tensor, as_tensor, dtype_of, numbers_in
from oarlock_reference.spec.rules import ARGUMENT_FORM, Rule

# Each float's binary digits, and the power of two that its numbers stay below.
FLOATS = {"float16": (11, 16), "bfloat16": (8, 128), "float32": (24, 128), "float64": (53, 1024)}
PARTS = {"complex64": "float32", "complex128": "float64"}
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
REALS = ["bool", *INTEGERS, *FLOATS]

REAL_DTYPE = Rule(".dtype", "guard", "`x` is bool, an integer, or a float of 16 to 64 bits.")
NUMBER_DTYPE = Rule(
    ".dtype", "guard", "The dtype is bool, an integer, a float of 16 to 64 bits, or complex."
)
VALUE_FITS = Rule(
    ".value_fits",
    "guard",
    "The value is complex only for a complex dtype. For an integer dtype, its whole part fits.",
)


def check_real(op: str, x: Tensor) -> None:
    if x.dtype.name not in REALS:
        raise REAL_DTYPE.of(op).broken(f"x is {x.dtype}")


def check_number(op: str, dtype: np.dtype[Any]) -> None:
    if dtype.name not in [*REALS, *PARTS]:
        raise NUMBER_DTYPE.of(op).broken(f"the dtype is {dtype}")


def as_dtype(op: str, value: Any) -> np.dtype[Any]:
    if not isinstance(value, str | type | np.dtype):
        raise ARGUMENT_FORM.broken(f"dtype is {value!r}, not the name of one", op)
    if str(value).startswith(("bfloat16", "float8")):
        import_module("ml_dtypes")  # it teaches NumPy the name
    try:
        return np.dtype(value).newbyteorder("=")
    except (TypeError, ValueError, SyntaxError) as error:
        raise ARGUMENT_FORM.broken(f"there is no dtype {value!r}", op) from error


def as_number(op: str, name: str, value: Any) -> Tensor:
    """A number, or a tensor of one."""
    tensor = as_tensor(op, name, value)
    if tensor.size != 1 or tensor.dtype.name not in [*REALS, *PARTS]:
        raise ARGUMENT_FORM.broken(f"{name} is {value!r}, not one number", op)
    return tensor.reshape(())


def fill_value(op: str, value: Tensor, dtype: np.dtype[Any]) -> Tensor:
    """The item that a number stands for, in a tensor of this dtype."""
    check_number(op, dtype)
    (number,) = numbers_in(value)
    is_lost = isinstance(number, complex) and dtype.name not in PARTS
    if is_lost or (dtype.name in INTEGERS and not has_whole_part_in(np.iinfo(dtype), number)):
        raise VALUE_FITS.of(op).broken(f"{number} does not fit {dtype}")
    return converted(value, dtype)


def has_whole_part_in(limits: Any, number: float) -> bool:
    return bool(limits.min - 1 < number < limits.max + 1)


def converted(x: Tensor, dtype: np.dtype[Any]) -> Tensor:
    """Items keep their bits if the dtype stays. Otherwise every NaN becomes the plain one."""
    if dtype_of(x) == dtype:
        return x
    convert = _conversion_to(dtype)
    return np.array([convert(number) for number in numbers_in(x)], dtype).reshape(x.shape)


def _conversion_to(dtype: np.dtype[Any]) -> Callable[[Any], Any]:
    name = dtype.name
    if name in PARTS:
        part = PARTS[name]
        return lambda number: complex(rounded(part, number.real), rounded(part, number.imag))
    if name in INTEGERS:
        return partial(_as_integer, np.iinfo(dtype))
    if name == "bool":
        return bool
    # Paddle makes its floats of 16 bits only from float32.
    through = "float32" if dtype.itemsize == 2 else name
    return lambda number: rounded(name, rounded(through, number.real))


def _as_integer(limits: Any, number: Any) -> int:
    """An integer wraps. A float loses its fraction, and is the least integer if it does not fit."""
    if isinstance(number, int):
        return int((number - limits.min) % 2**limits.bits + limits.min)
    return int(number.real if has_whole_part_in(limits, number.real) else limits.min)


def rounded(name: str, number: float) -> float:
    """The nearest number of that float. Of two as near, the one whose last digit is even."""
    if not math.isfinite(number):
        return math.nan if math.isnan(number) else number
    digits, top = FLOATS[name]
    if isinstance(number, int):
        step = 2 ** max(number.bit_length() - digits, 0)
        number = round(Fraction(number, step)) * step
    place = max(math.frexp(number)[1], 3 - top) - digits  # subnormals share the lowest
    nearest = round(math.ldexp(abs(number), -place)) * 2.0**place
    return math.copysign(nearest if math.frexp(nearest)[1] <= top else math.inf, number)
