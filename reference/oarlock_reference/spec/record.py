"""The record of an operator. `run_op`, the suite, the docs and the tools all follow from it."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from oarlock_reference.spec.profiles import Profile
from oarlock_reference.spec.rules import ARGUMENT_FORM, KNOWN_TYPE, Rule


class Input(NamedTuple):
    """A graph slot, and the argument that it feeds, or None if it is accepted and not read.

    An "integer" is a tensor of one item. Where several inputs and attributes feed one argument,
    the first that is present wins, and inputs come before attributes.
    """

    name: str
    argument: str | None
    form: Literal["tensor", "list", "integer"] = "tensor"
    required: bool = True
    missing_rule: Rule | None = None  # in place of call.slot_given
    unless: str | None = None  # it is not required if an attribute feeds this argument


class Attribute(NamedTuple):
    name: str
    argument: str | None
    required: bool = True
    default: Any = None  # None leaves the function's own
    unset: Any = None  # a value that stands for its absence

    def holds(self, argument: str, value: Any) -> bool:
        """Whether it feeds the argument in this form: split has one for a count, one for a list."""
        usual = self.default if self.unset is None else self.unset
        has_form = usual is None or isinstance(usual, list | tuple) == isinstance(value, list)
        return self.argument == argument and has_form


class Output(NamedTuple):
    """With several outputs, the function returns a tuple. An "unused" one is never returned."""

    name: str
    form: Literal["tensor", "list", "unused"] = "tensor"
    missing_rule: Rule | None = None


class Operator(NamedTuple):
    name: str
    functions: tuple[Callable[..., Any], ...]  # `run_op` calls the first
    rules: tuple[Rule, ...]  # in checking order
    # Valid arguments that any backend with the operator can take. A key that is no argument of
    # its function is an attribute that only its node has.
    plainest: Mapping[str, Any]
    graph_type: str
    inputs: tuple[Input, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    outputs: tuple[Output, ...] = ()
    profiles: tuple[Profile, ...] = tuple(Profile)
    executable: bool = True  # if not, `run_op` refuses it without a look at its slots
    graph_profile: Profile | None = None  # the one that its node follows under every profile
    # `run_op` calls this in place of the first function, if a node has arguments of its own.
    node: Callable[..., Any] | None = None

    def read_profile(self, name: Any) -> Profile:
        """The profile of this name, which must have the operator."""
        profile = as_profile(self.name, name)
        if profile not in self.profiles:
            raise KNOWN_TYPE.broken(f"the profile {profile} lacks this operator", self.name)
        return profile


def as_profile(op: str, name: Any) -> Profile:
    if not isinstance(name, str) or name not in tuple(Profile):
        choices = ", ".join(Profile)
        raise ARGUMENT_FORM.broken(f"there is no profile {name!r}; choose from {choices}", op)
    return Profile(name)
