"""The record of an operator. `run_op`, the suite, the docs and the tools all follow from it."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.profiles import Profile
from oarlock_reference.spec.roles import Argument, Role
from oarlock_reference.spec.rules import ARGUMENT_FORM, KNOWN_TYPE, Rule


class Job(StrEnum):
    """What users come to an operator for. The docs list the operators under these headings."""

    MAKE = "Make and convert"
    COMPARE = "Compare and combine"
    SHAPE = "Change a shape"
    REORDER = "Repeat and reorder"
    JOIN = "Join and cut"
    SLICE = "Read and write slices"
    TAKE = "Take by index"
    WRITE = "Write by index"
    SEARCH = "Select and search"
    RAGGED = "Ragged text"
    BEAMS = "Beam search"
    ROUTING = "Expert routing"
    GRADIENT = "Gradients"


class Input(NamedTuple):
    """A graph slot, and the argument that it feeds, or None if it is accepted and not read.

    An "integer" is a tensor of one item. So is a "number", whose dtype is also the `dtype`
    argument. A "shape" is an empty tensor whose sizes are 0 and then those of its argument. Where
    several inputs and attributes feed one argument, the first that is present wins, and inputs come
    before attributes.
    """

    name: str
    argument: str | None
    form: Literal["tensor", "list", "integer", "number", "shape"] = "tensor"
    required: bool = True
    missing_rule: Rule | None = None  # in place of call.slot_given
    unless: str | None = None  # it is not required if an attribute feeds this argument


class Attribute(NamedTuple):
    """Its form says how it holds its argument.

    dtype: as Paddle's number for it, where -1 is none. text: a number, written out.
    entry: one entry of a list, which is left out unless it is positive.
    omits: if true, the argument keeps the function's default.
    fixed: it feeds nothing, and may only have its `default`.
    tells: a fixed flag, in which two operators of one type differ. Absent, it is false.
    """

    name: str
    argument: str | None
    required: bool = True
    default: Any = None  # None leaves the function's own
    unset: Any = None  # a value that stands for its absence
    form: Literal["plain", "dtype", "text", "entry", "omits", "fixed", "tells"] = "plain"


class Output(NamedTuple):
    """With several outputs, the function returns a tuple. An "unused" one is never returned."""

    name: str
    form: Literal["tensor", "list", "unused"] = "tensor"
    missing_rule: Rule | None = None


class Operator(NamedTuple):
    functions: tuple[Callable[..., Any], ...]  # the first has its name, and `run_op` calls it
    job: Job
    rules: tuple[Rule, ...]  # in checking order
    # Valid arguments that any backend with the operator can take. A key that is no argument of
    # its function is an attribute that only its node has.
    plainest: Mapping[str, Any]
    graph_type: str
    inputs: tuple[Input, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    outputs: tuple[Output, ...] = (Output("Out"),)
    # The other types that its node may have, each with the name of its output.
    other_types: Mapping[str, str] = {}
    # PIR's operators for it, if their names or those of their arguments are not its own. Each has
    # the arguments that differ, from PIR's name to ours.
    pir: Mapping[str, Mapping[str, str]] = {}
    gradient_of: str | None = None
    owed: Owed = Owed()
    owed_from: Mapping[Profile, Owed] = {}
    # From valid arguments, the sizes of the axes that one entry of its index names.
    indexed_sizes: Callable[[Mapping[str, Any]], Sequence[int]] | None = None
    profiles: tuple[Profile, ...] = tuple(Profile)
    executable: bool = True  # if not, `run_op` refuses it without a look at its slots
    graph_profile: Profile | None = None  # the one that its node follows under every profile
    # `run_op` calls this in place of the first function, if a node has arguments of its own.
    node: Callable[..., Any] | None = None

    @property
    def name(self) -> str:
        return self.functions[0].__name__

    @property
    def family(self) -> str:
        """The name of its module, and of its place in each folder. Most have one to themselves."""
        return self.functions[0].__module__.rpartition(".")[2]

    @property
    def is_adjoint(self) -> bool:
        """Whether it is a gradient that follows from its forward operator, and has its module."""
        return bool(self.gradient_of) and self.family != self.name

    @property
    def returned(self) -> list[Output]:
        return [slot for slot in self.outputs if slot.form != "unused"]

    @property
    def arguments(self) -> dict[str, Argument]:
        """Those of its function, and then those that only its node has."""
        functions = filter(None, [self.functions[0], self.node])
        return {name: each for function in functions for name, each in roles_in(function).items()}

    def having(self, *roles: Role) -> list[str]:
        return [name for name, argument in self.arguments.items() if argument.role in roles]

    @property
    def main_argument(self) -> str:
        """The one whose dtype and rank say whether a call is owed. It may be `dtype` itself."""
        own = roles_in(self.functions[0])
        return next(
            (name for name in self.having("data") + self.having("index") if name in own), "dtype"
        )

    def meaning(self, *meanings: str) -> list[str]:
        return [name for name, each in self.arguments.items() if each.meaning in meanings]

    def as_type(self, graph_type: str) -> "Operator":
        if graph_type not in self.other_types:
            return self
        output = self.outputs[0]._replace(name=self.other_types[graph_type])
        return self._replace(graph_type=graph_type, outputs=(output,))

    def has_node(self, graph_type: Any, attrs: Any) -> bool:
        """Two operators may share a type, and then a flag tells them apart."""
        attrs = attrs if isinstance(attrs, Mapping) else {}
        flags = [each for each in self.attributes if each.form == "tells"]
        is_told = all((attrs.get(each.name) is True) == each.default for each in flags)
        types = self.graph_type, *self.other_types
        return is_told and isinstance(graph_type, str) and graph_type in types

    @property
    def lod_argument(self) -> str | None:
        """Of a dense operator, the one that may be a LoDTensor."""
        return next((name for name, each in self.arguments.items() if each.takes_lod), None)

    def owed_under(self, profile: str) -> Owed:
        changes = [since for since in self.owed_from if since <= profile]
        return self.owed_from[max(changes)] if changes else self.owed

    def read_profile(self, name: Any) -> Profile:
        """The profile of this name, which must have the operator."""
        profile = as_profile(self.name, name)
        if profile not in self.profiles:
            raise KNOWN_TYPE.broken(f"the profile {profile} lacks this operator", self.name)
        return profile


def roles_in(function: Callable[..., Any]) -> dict[str, Argument]:
    hints = function.__annotations__.items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


def as_profile(op: str, name: Any) -> Profile:
    if not isinstance(name, str) or name not in tuple(Profile):
        choices = ", ".join(Profile)
        raise ARGUMENT_FORM.broken(f"there is no profile {name!r}; choose from {choices}", op)
    return Profile(name)
