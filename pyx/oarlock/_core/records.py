"""The record that says what an operator is. catalogue.py has one for each."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

from oarlock._core.profiles import EVERY_PROFILE, Profile


class Input(NamedTuple):
    """An input slot. Where several feed one argument, the first that is present wins."""

    name: str
    argument: str | None  # the function's keyword; None if the slot is accepted and ignored
    # An integer comes as a one-item tensor, and a shape as an empty one whose first size is 0.
    # A number is like an integer, and its dtype is the function's `dtype`.
    form: Literal["tensor", "list", "integer", "number", "shape"] = "tensor"
    required: bool = True
    missing_rule: str | None = None  # replaces call.slot_given
    unless: str | None = None  # an argument: an attribute that feeds it can stand in for the slot


class Attribute(NamedTuple):
    """An attribute. It feeds its argument only if no input slot does. attributes.py reads it."""

    name: str
    argument: str | None
    required: bool = True
    default: Any = None  # None leaves the function's own default
    unset: Any = None  # stands for its absence
    form: Literal["plain", "dtype", "text", "entry", "omits", "fixed", "tells"] = "plain"


class Output(NamedTuple):
    """An output slot. A graph may name an unused one, such as XShape, but it is not returned."""

    name: str
    form: Literal["tensor", "list", "unused"] = "tensor"
    missing_rule: str | None = None


class Operator(NamedTuple):
    """Slots and attributes stand in the order in which they are checked."""

    family: str  # its module in _ops/
    functions: tuple[str, ...]  # the first has the operator's name, and run_op calls it
    graph_type: str
    inputs: tuple[Input, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    outputs: tuple[Output, ...] = (Output("Out"),)
    other_types: Mapping[str, str] = {}  # of its node, each with the name of its output
    profiles: tuple[Profile, ...] = EVERY_PROFILE
    executable: bool = True
    graph_profile: Profile | None = None  # the one that run_op uses, whatever it is asked for
    node: str | None = None  # the function for run_op, if a node can say more than the first

    @property
    def name(self) -> str:
        return self.functions[0]


@cache
def kernel(family: str, function: str) -> Callable[..., Any]:
    found: Callable[..., Any] = getattr(import_module(f"oarlock._ops.{family}"), function)
    return found
