"""What the tools cannot derive about an operator: the `NOTES` of `NAME.py`, if there is one.

A family's module may have a dict of them, by member.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from oarlock_conformance.worker.wire import Tensor
from oarlock_reference.catalogue import OPERATORS

Function = Callable[..., Any]


@dataclass(frozen=True)
class Notes:
    # For tools.stress, if the kernel follows indices: a call for each argument that holds them. It
    # gets 2**16 int64 zeros, which another thread rewrites.
    races: Mapping[str, Callable[[Tensor], Any]] = field(default_factory=dict)
    # The rest is for tools.mutation. Tensor arguments of which only the shape and dtype are read:
    unread: Sequence[str] = ()
    # Sizes that a rule keeps small, as "last axis of x", or arguments with only such, as "axis".
    bounded: Sequence[str] = ()
    # Whether the dtype and the rank that matter are the result's, since no input has them.
    sized_by_result: bool = False
    # Ports with a mistake peculiar to this operator, by name.
    misreadings: Mapping[str, Function] = field(default_factory=dict)
    # Mutants and ports that no table can catch, by reason. One that is caught fails the run.
    equivalent: Mapping[str, Sequence[str]] = field(default_factory=dict)
    beyond_the_tables: Mapping[str, Sequence[str]] = field(default_factory=dict)


def _declared_in(name: str) -> Any:
    module = f"{__name__}.{name}"
    return import_module(module).NOTES if find_spec(module) else None


def notes_of(op: str) -> Notes:
    """A gradient reads none of its forward operator's data, and has that one's bounds."""
    own, shared = (_declared_in(name) for name in (op, OPERATORS[op].family))
    notes: Notes = own or (shared.get(op) if isinstance(shared, dict) else None) or Notes()
    if not OPERATORS[op].is_adjoint:
        return notes
    forward = OPERATORS[str(OPERATORS[op].gradient_of)]
    unread = [name for name in forward.having("data") if name in forward.plainest]
    bounded = [each.replace("the result", "out_grad") for each in notes_of(forward.name).bounded]
    return replace(notes, unread=unread, bounded=[*bounded, *notes.bounded])


class PortRefusal(Exception):
    """A faulty port's own refusal. An error that it raises by accident does not count as one."""


def refusing(function: Function, when: Function) -> Function:
    """A port that checks too much."""

    def port(**args: Any) -> Any:
        result = function(**args)
        if when(**args):
            raise PortRefusal
        return result

    return port


def shortcut(function: Function, when: Function, result: Function) -> Function:
    """A port that returns early when there seems to be nothing to do."""
    return lambda **args: result(**args) if when(**args) else function(**args)
