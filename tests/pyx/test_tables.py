"""The kernels against the case tables and against the reference, on every tuned path."""

from functools import cache

import pytest

import oarlock
from oarlock._core.records import OPERATORS
from oarlock_conformance.run.judge import judge
from oarlock_conformance.worker.wire import LAYOUTS
from tools.in_process import ask, generated_cases


def failures(cases, profile="original"):
    backend = oarlock if profile == "original" else oarlock.for_profile(profile)
    judged = {
        case.id: judge(case, profile, ask(backend, case), strict=True)
        for case in cases
        if profile in case.expect
    }
    assert judged
    return {id_: judgement for id_, judgement in judged.items() if judgement.verdict != "pass"}


@cache
def generated(op):
    return generated_cases(op, 150, layouts=list(LAYOUTS))


@pytest.mark.parametrize("op", OPERATORS)
def test_tables(op, cases, path):
    own = [case for case in cases if case.op == op and not case.large]
    for profile in OPERATORS[op].profiles:
        assert failures(own, profile.label) == {}, profile.label


@pytest.mark.parametrize("op", OPERATORS)
def test_agrees_with_the_reference_on_generated_input(op, path):
    for profile in OPERATORS[op].profiles:
        assert failures(generated(op), profile.label) == {}, profile.label


@pytest.mark.large
def test_large_cases(cases):
    assert failures(case for case in cases if case.large) == {}
