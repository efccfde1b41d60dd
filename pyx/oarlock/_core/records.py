"""The record that says what an operator is, and the register of all that are imported."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from oarlock._core.profiles import EVERY_PROFILE, Profile


class Input(NamedTuple):
    """An input slot. Where several feed one argument, the first that is present wins."""

    name: str
    argument: str | None  # the function's keyword; None if the slot is accepted and ignored
    form: Literal["tensor", "list", "integer"] = "tensor"  # an integer comes as a one-item tensor
    required: bool = True
    missing_rule: str | None = None  # replaces call.slot_given
    unless: str | None = None  # an argument: an attribute that feeds it can stand in for the slot


class Attribute(NamedTuple):
    """An attribute. It feeds its argument only if no input slot does."""

    name: str
    argument: str | None
    required: bool = True
    default: Any = None  # None leaves the function's own default
    unset: Any = None  # stands for its absence


class Output(NamedTuple):
    """An output slot. A graph may name an unused one, such as XShape, but it is not returned."""

    name: str
    form: Literal["tensor", "list", "unused"] = "tensor"
    missing_rule: str | None = None


class Operator(NamedTuple):
    """Slots and attributes stand in the order in which they are checked."""

    name: str
    functions: tuple[Callable[..., Any], ...]  # run_op calls the first
    graph_type: str
    inputs: tuple[Input, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    outputs: tuple[Output, ...] = ()
    profiles: tuple[Profile, ...] = EVERY_PROFILE
    executable: bool = True
    graph_profile: Profile | None = None  # the one that run_op uses, whatever it is asked for
    node: Callable[..., Any] | None = None  # for run_op, if a node can say more than the function


OPERATORS: dict[str, Operator] = {}


def declare(name: str, **fields: Any) -> Operator:
    """Make an operator's record, and so make it known to `run_op` and `for_profile`."""
    OPERATORS[name] = Operator(name, **fields)
    return OPERATORS[name]
