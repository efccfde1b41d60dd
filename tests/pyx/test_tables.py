"""The kernels against the case tables and against the reference, on every tuned path."""

from functools import cache

import pytest

import oarlock
from oarlock_conformance.run.judge import judge
from oarlock_conformance.worker.wire import LAYOUTS
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import ask, generated_cases


def failures(cases):
    judged = {case.id: judge(case, "original", ask(oarlock, case), strict=True) for case in cases}
    assert judged
    return {id_: judgement for id_, judgement in judged.items() if judgement.verdict != "pass"}


@cache
def generated(op):
    return generated_cases(op, 150, layouts=list(LAYOUTS))


@pytest.mark.parametrize("op", OPERATORS)
def test_tables(op, cases, path):
    assert failures(case for case in cases if case.op == op and not case.large) == {}


@pytest.mark.parametrize("op", OPERATORS)
def test_agrees_with_the_reference_on_generated_input(op, path):
    assert failures(generated(op)) == {}


@pytest.mark.large
def test_large_cases(cases):
    assert failures(case for case in cases if case.large) == {}
