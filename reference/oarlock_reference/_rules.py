"""The rule catalogue, and the errors that cite it."""

from dataclasses import dataclass
from typing import Literal

PROFILES = ("original", "paddle-2.6", "paddle-3.3")
Origin = Literal["source", "framework", "guard"]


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


@dataclass(frozen=True)
class Rule:
    """One condition on a call. Declaring it enters it in RULES, so declare in checking order.

    Its origin is `source` if the operator's own file in Paddle states it, `framework` if Paddle's
    code around that file does, and `guard` if Paddle is undefined or varies by device.
    """

    id: str
    origin: Origin
    statement: str
    error: type[OperatorError] = InvalidArgumentError

    def __post_init__(self) -> None:
        RULES[self.id] = self

    @property
    def op(self) -> str:
        return self.id.partition(".")[0]

    @property
    def category(self) -> str:
        return self.error.category

    def broken(self, detail: str, op: str = "") -> OperatorError:
        """The error to raise. A rule that all operators share is told which `op` was called."""
        return self.error(f"{op or self.op}: {detail} (rule {self.id})", self.id)


RULES: dict[str, Rule] = {}
