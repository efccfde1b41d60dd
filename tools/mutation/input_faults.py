"""Mistakes with several inputs: one tensor that comes twice, and checks that skip some of them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.worker.wire import arrays_in
from tools.mutation.subject import Fault, Subject
from tools.ops import Function, refusing

# For each way to check a list of three or more, the part that it misses.
UNCHECKED = {
    "only the first": slice(1, None),
    "only the first and last": slice(1, -1),
    "all but the last": slice(-1, None),
    "all but the first": slice(None, 1),
}


def repeat_faults(subject: Subject) -> Iterator[Fault]:
    ways: dict[str, Function] = {
        f"twice in {name}": partial(_once_in_list, name)
        for name in subject.tensors
        if subject.is_list(name)
    }
    if sum(bool(subject.held(name)) for name in subject.arguments) > 1:
        ways["as two arguments"] = _once_among_arguments
    for where, once in ways.items():
        refuses = refusing(subject.kernel, lambda once=once, **args: once(args) is not None)
        yield Fault(f"one tensor {where} is refused", refuses)
        yield Fault(f"one tensor {where} is read once", partial(_reading, subject.kernel, once))


def _reading(kernel: Function, once: Function, /, **args: Any) -> Any:
    return kernel(**once(args) or args)


def _once_in_list(name: str, args: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments without the repeats, or None if there are none."""
    distinct = list({id(tensor): tensor for tensor in args[name]}.values())
    return args | {name: distinct} if len(distinct) < len(args[name]) else None


def _once_among_arguments(args: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments with zeros in the first that repeats another's tensor, or None if none does."""
    seen: set[int] = set()
    for name, value in args.items():
        own = {id(tensor) for tensor in arrays_in(value, with_lod=False)}
        if own & seen:
            return args | {name: each_tensor(np.zeros_like, value)}
        seen |= own
    return None


def check_faults(subject: Subject) -> Iterator[Fault]:
    """For each rule named `same_...`, which is taken to compare the entries of the first list."""
    name = subject.arguments[0]
    for rule in subject.operator.rules:
        short = rule.id.partition(".")[2]
        if short.startswith("same_") and subject.is_list(name):
            for way, unchecked in UNCHECKED.items():
                port = _checking_some(subject.kernel, name, rule.id, unchecked)
                yield Fault(f"checks {short} of {way}", port, "odd")


def _checking_some(kernel: Function, name: str, rule: str, unchecked: slice) -> Function:
    def breaks_rule(args: dict[str, Any]) -> bool:
        try:
            kernel(**args)
        except oarlock.OperatorError as error:
            return error.rule == rule
        return False

    def port(**args: Any) -> Any:
        checked = list(args[name])
        del checked[unchecked]
        is_missed = breaks_rule(args) and not breaks_rule(args | {name: checked})
        # Any result at all stands for what it would then compute.
        return checked[0] if len(args[name]) >= 3 and is_missed else kernel(**args)

    return port
