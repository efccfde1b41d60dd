"""The kernels against the case tables and against the reference, on every tuned path."""

from itertools import islice

import pytest

import oarlock
from oarlock._core.catalogue import OPERATORS
from oarlock_conformance.run.judge import judge
from oarlock_conformance.worker.wire import tensors_in
from tools.generated import generated_cases
from tools.in_process import ask


def failures(cases, profile="original"):
    backend = oarlock if profile == "original" else oarlock.for_profile(profile)
    judged = {
        case.id: judge(case, profile, ask(backend, case), strict=True)
        for case in cases
        if profile in case.expect
    }
    assert judged
    return {id_: judgement for id_, judgement in judged.items() if judgement.verdict != "pass"}


def is_light(case):
    """Thousands of inputs take seconds to send, and test_strided.py has them on every path."""
    tensors = tensors_in([case.args, case.expect["original"].outcomes[0].result])
    return not any(islice(tensors, 1000, None))


@pytest.mark.parametrize("op", OPERATORS)
def test_tables_under_every_profile(op, cases):
    own = [case for case in cases if case.op == op and not case.large]
    for profile in OPERATORS[op].profiles:
        assert failures(own, profile.label) == {}, profile.label


@pytest.mark.parametrize("op", OPERATORS)
def test_generated_input_under_every_profile(op):
    for profile in OPERATORS[op].profiles:
        assert failures(generated_cases(op), profile.label) == {}, profile.label


@pytest.mark.parametrize("op", OPERATORS)
def test_both_on_every_path(op, cases, path):
    """A profile changes only the checks, so the one that takes most input serves."""
    own = [case for case in cases if case.op == op and not case.large]
    chosen = filter(is_light, [*own, *generated_cases(op)])
    assert failures(chosen, OPERATORS[op].profiles[-1].label) == {}


@pytest.mark.large
def test_large_cases(cases):
    assert failures(case for case in cases if case.large) == {}
