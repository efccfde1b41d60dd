"""The refusals, one class for each of Paddle's categories."""

__all__ = ["InvalidArgumentError", "NotFoundError", "OperatorError", "UnimplementedError"]


class OperatorError(Exception):
    """A refusal. `rule` is the id of the first rule that the call broke."""

    category: str

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class InvalidArgumentError(OperatorError, ValueError):
    category = "InvalidArgument"


class NotFoundError(OperatorError, RuntimeError):
    category = "NotFound"


class UnimplementedError(OperatorError, NotImplementedError):
    category = "Unimplemented"
