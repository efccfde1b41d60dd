"""Faulty backends: the kernels, each time with one of the mistakes that ports really make."""

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np

import oarlock
from oarlock_conformance.cases.case import Case
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import ask
from tools.mutation.input_faults import check_faults, repeat_faults
from tools.mutation.memory_faults import state_faults, view_faults
from tools.mutation.pair_faults import lod_faults, pair_faults
from tools.mutation.score import CAUGHT, SURVIVED, cost_of, fails_plainly
from tools.mutation.size_faults import offset_faults, size_faults
from tools.mutation.subject import Fault, Subject, function_name, plain_cases
from tools.mutation.tensor_faults import dtype_faults, layout_faults, result_faults
from tools.ops import Function, PortRefusal

KINDS = [
    *(dtype_faults, layout_faults, result_faults),
    *(size_faults, offset_faults),
    *(repeat_faults, check_faults),
    *(view_faults, state_faults),
    *(pair_faults, lod_faults),
]


def ports_of(op: str, tables: Sequence[Case]) -> dict[str, Fault]:
    """By id."""
    subject = Subject(op, tables)
    faults = [fault for kind in KINDS for fault in kind(subject)]
    faults += [Fault(*misreading) for misreading in subject.notes.misreadings.items()]
    return {f"{op}/{fault.name}": fault for fault in faults}


def fates_of(op: str, ports: dict[str, Fault], tables: Sequence[Case]) -> dict[str, str]:
    cases = sorted(plain_cases(op, tables), key=cost_of)
    catches = {name: first_catch(port, cases) for name, port in ports.items()}
    # A case that the kernel itself fails would seem to catch every port.
    for case in {case.id: case for case in catches.values() if case}.values():
        reply = _reply(getattr(oarlock, function_name(op)), case)
        assert judge(case, _profile(case), reply, strict=False).verdict == "pass", case.id
    return {name: CAUGHT if case else SURVIVED for name, case in catches.items()}


def first_catch(port: Fault, cases: Sequence[Case]) -> Case | None:
    for case in sorted(cases, key=lambda case: port.hint not in case.id):
        is_valid = not case.expect[_profile(case)].outcomes[0].error
        if (port.large or not case.large) and (is_valid or not port.on_valid_input):
            port.state.clear()
            reply = _reply(port.function, case)
            # A port that merely breaks has not been caught at its mistake.
            if reply.status != "broken" and fails_plainly(case, _profile(case), reply):
                return case
    return None


def _profile(case: Case) -> str:
    return OPERATORS[case.op].profiles[0]


def _reply(function: Function, case: Case) -> Reply:
    refusals = oarlock.OperatorError, PortRefusal
    with np.errstate(all="ignore"):
        return ask(SimpleNamespace(REFUSALS=refusals, **{case.call: function}), case)
