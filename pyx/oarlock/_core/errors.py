"""The errors that the operators raise. Each is also the built-in type that Paddle raises."""

from typing import Any


class OperatorError(Exception):
    """A refused call: `rule` is the id of the first rule that it broke."""

    __module__ = "oarlock"
    category: str

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class InvalidArgumentError(OperatorError, ValueError):
    """An argument has the wrong form, dtype, shape or value."""

    __module__ = "oarlock"
    category = "InvalidArgument"


class OutOfRangeError(OperatorError, IndexError, ValueError):
    """An index or an axis lies outside its tensor, where Paddle raises an IndexError."""

    __module__ = "oarlock"
    category = "OutOfRange"


class NotFoundError(OperatorError, RuntimeError):
    """An operator, input, output or attribute is missing."""

    __module__ = "oarlock"
    category = "NotFound"


class UnimplementedError(OperatorError, NotImplementedError):
    """The operator cannot be run."""

    __module__ = "oarlock"
    category = "Unimplemented"


def refusal(
    op: str, rule: str, detail: str, kind: type[OperatorError] = InvalidArgumentError
) -> OperatorError:
    """The error for a rule of `op`, or for a shared one, whose id is given in full."""
    rule = rule if "." in rule else f"{op}.{rule}"
    return kind(f"{op}: {detail} (rule {rule})", rule)


def wrong_integers(name: str, dtype: Any, wanted: str) -> str:
    """The detail for ids or indices of another dtype, with the way to convert other integers."""
    detail = f"{name} is {dtype}, but must be {wanted}"
    return f"{detail}: use {conversion(name)}" if dtype.kind in "iu" else detail


def conversion(name: str, dtype: object = "int64") -> str:
    return f"{name}.astype(np.{dtype})"
