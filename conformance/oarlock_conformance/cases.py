"""A case: one call, and the outcomes that each profile accepts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import msgspec

import oarlock_reference
from oarlock_conformance.files import UsageError

Level = Literal["required", "safety"]
OPERATORS = sorted({rule.op for rule in oarlock_reference.RULES.values()} - {"call"})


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
    sample: list[int] | None = None


@cache
def reference_for(profile: str) -> Any:
    return oarlock_reference.for_profile(profile)


def level_of(outcome: Outcome) -> Level:
    """The level of a case that does not state one."""
    is_guard = outcome.error and oarlock_reference.RULES[outcome.error].origin == "guard"
    return "safety" if is_guard else "required"


def check_operators(names: Iterable[str]) -> None:
    for name in names:
        if name not in OPERATORS:
            raise UsageError(f"there is no operator {name!r}; choose from {', '.join(OPERATORS)}")


@dataclass(frozen=True)
class Filter:
    ops: Sequence[str] = ()
    keyword: str = ""
    level: Level | None = None
    large: bool = False

    def select(self, cases: Sequence[Case], profile: str, strict: bool) -> list[Case]:
        # A whole id picks that case alone, even if other ids contain it.
        named = [case for case in cases if case.id == self.keyword]
        return [
            case
            for case in named or cases
            if profile in case.expect
            and self.keyword in case.id
            and (not self.ops or case.op in self.ops)
            and self.level in (None, case.expect[profile].level)
            and (self.large or not case.large)
            and (strict or not case.own_api)
        ]
