"""The refusals, one class for each of Paddle's categories."""

__all__ = [
    "InvalidArgumentError",
    "NotFoundError",
    "OperatorError",
    "OutOfRangeError",
    "UnimplementedError",
]


class OperatorError(Exception):
    """A refusal. `rule` is the id of the first rule that the call broke."""

    category: str

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class InvalidArgumentError(OperatorError, ValueError):
    category = "InvalidArgument"


class OutOfRangeError(OperatorError, IndexError, ValueError):
    """An IndexError, as in Paddle, and a ValueError, so that it is a refusal from any backend."""

    category = "OutOfRange"


class NotFoundError(OperatorError, RuntimeError):
    category = "NotFound"


class UnimplementedError(OperatorError, NotImplementedError):
    category = "Unimplemented"
