"""A case: one call, and the outcomes that each profile accepts."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Literal, TypeVar

import msgspec

import oarlock_reference
from oarlock_conformance.files import UsageError
from oarlock_reference.catalogue import OPERATORS

Level = Literal["required", "safety"]

GRAPH = "run_graph"  # the call of a case that has several nodes


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """A refusal under the rule `error`, or else `result`, as a value on the wire."""

    error: str | None = None
    category: str | None = None
    result: Any = None

    @classmethod
    def refusal(cls, rule: str) -> "Outcome":
        return cls(error=rule, category=oarlock_reference.RULES[rule].category)


class Expectation(msgspec.Struct, frozen=True):
    """Any of the outcomes conforms. Oarlock's own implementations give the first."""

    level: Level
    outcomes: list[Outcome]


class Case(msgspec.Struct, frozen=True, kw_only=True):
    """`args` are values on the wire. A profile that lacks the operator has no expectation."""

    id: str
    op: str
    why: str
    call: str
    args: dict[str, Any]
    expect: dict[str, Expectation]
    may_overwrite: list[str] = []
    own_api: bool = False
    large: bool = False
    sample: list[int] | None = None  # flat positions, in a huge result's first tensor
    samples: list[list[int]] | None = None  # or in each of its tensors
    edition: int | None = None  # the one that brought it; a user's own case has none
    before: dict[str, Any] | None = None  # the arguments of a call that is made just before
    forms: list[str] = []  # the only ones in which it is saved as a model
    declared: dict[str, list[list[int]]] = {}  # the shapes of an argument's tensors in such a model


class Outline(msgspec.Struct, frozen=True, kw_only=True):
    """What it takes to choose a case. Its tensors, which may be large, are made by `build`."""

    id: str
    op: str
    call: str
    expect: dict[str, Expectation]  # without their results
    own_api: bool
    large: bool
    edition: int | None
    build: Callable[[], Case]


Listed = TypeVar("Listed", Case, Outline)


@cache
def reference_for(profile: str) -> Any:
    return oarlock_reference.for_profile(profile)


def keywords_of(function: Callable[..., Any]) -> list[str]:
    """Those that any backend's function takes, which leaves out our own `out` and `profile`."""
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind != each.KEYWORD_ONLY]


def level_of(outcome: Outcome, profile: str) -> Level:
    """The level of a case that does not state one."""
    rule = oarlock_reference.RULES.get(outcome.error or "")
    return "safety" if rule and rule.origin_under(profile) == "guard" else "required"


def accepting_either(case: Case, profile: str, other: str) -> Case:
    """The case, in which `profile` also accepts whatever the other profile does."""
    own, theirs = case.expect[profile], case.expect.get(other)
    if theirs is None or theirs == own:
        return case
    outcomes = own.outcomes + [each for each in theirs.outcomes if each not in own.outcomes]
    either = Expectation("safety" if theirs.level == "safety" else own.level, outcomes)
    return msgspec.structs.replace(case, expect=case.expect | {profile: either})


def check_operators(names: Iterable[str]) -> None:
    for name in names:
        if name not in OPERATORS:
            raise UsageError(f"there is no operator {name!r}; choose from {', '.join(OPERATORS)}")
