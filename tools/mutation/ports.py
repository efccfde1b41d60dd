"""Faulty backends: the kernels, each time with one of the mistakes that ports really make."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

import oarlock
from oarlock_conformance.cases.case import Case
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import ask
from tools.mutation import faults
from tools.mutation.score import CAUGHT, SURVIVED, cost_of, fails_plainly
from tools.mutation.subject import Subject, function_name, plain_cases
from tools.ops import Function, PortRefusal

KINDS = [faults.dtype_faults, faults.memory_faults, faults.result_faults]


class Port(NamedTuple):
    op: str
    name: str
    function: Function

    @property
    def id(self) -> str:
        return f"{self.op}/{self.name}"


def ports_of(op: str, tables: Sequence[Case]) -> Iterator[Port]:
    subject = Subject(op, tables)
    for kind in KINDS:
        yield from (Port(op, *fault) for fault in kind(subject))
    yield from (Port(op, *misreading) for misreading in subject.notes.misreadings.items())


def fates_of(ports: Sequence[Port], tables: Sequence[Case]) -> dict[str, str]:
    fates: dict[str, str] = {}
    for op, own in groupby(ports, lambda port: port.op):
        cases = sorted((case for case in plain_cases(op, tables) if not case.large), key=cost_of)
        # A case that the kernel itself failed would seem to catch every port.
        wrong = first_catch(Port(op, "no fault", getattr(oarlock, function_name(op))), cases)
        assert wrong is None, wrong.id
        fates |= {port.id: CAUGHT if first_catch(port, cases) else SURVIVED for port in own}
    return fates


def first_catch(port: Port, cases: Sequence[Case]) -> Case | None:
    functions = {function_name(port.op): port.function}
    backend = SimpleNamespace(REFUSALS=(oarlock.OperatorError, PortRefusal), **functions)
    profile = OPERATORS[port.op].profiles[0]
    for case in cases:
        with np.errstate(all="ignore"):
            reply = ask(backend, case)
        # A port that merely breaks has not been caught at its mistake.
        if reply.status != "broken" and fails_plainly(case, profile, reply):
            return case
    return None
