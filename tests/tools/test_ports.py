"""The tables alone catch every faulty port."""

import pytest

import oarlock
from oarlock_reference.catalogue import OPERATORS
from tools.mutation.ports import fates_of, ports_of
from tools.mutation.score import excuses, problems_in
from tools.mutation.subject import Fault

# Faults from public bug reports, which release 1's tables missed.
REPORTED = [
    "prune_gate_by_capacity/experts past one block of 1,024 are dropped",
    "prune_gate_by_capacity/65,536 slots are past the grid's limit",
    "concat/a table of 3,072 pointers",
    "concat/channels-last strides of xs misread",
    "concat/one tensor twice in xs is refused",
    "concat/one tensor twice in xs is read once",
    "concat/offsets past 2^31",
    "concat_grad/ignores no_grad",
    "concat_p/checks same_rank of only the first and last",
]


def problems_of(op, cases, large):
    ports = {name: port for name, port in ports_of(op, cases).items() if port.large == large}
    return problems_in(fates_of(op, ports, cases), excuses([op]))


@pytest.mark.parametrize("op", OPERATORS)
def test_every_port_is_caught_or_has_a_reason(op, cases):
    assert problems_of(op, cases, large=False) == []


@pytest.mark.large
@pytest.mark.parametrize("op", OPERATORS)
def test_large_cases_catch_the_rest(op, cases):
    assert problems_of(op, cases, large=True) == []


@pytest.mark.parametrize("name", REPORTED)
def test_a_reported_fault_passes_the_cases_of_edition_1(name, cases):
    """So the port has that one fault, and none that any case would catch."""
    op = name.partition("/")[0]
    old = [case for case in cases if case.edition == 1]
    assert fates_of(op, {name: ports_of(op, cases)[name]}, old) == {name: "survived"}
    assert name not in excuses([op])


def test_a_port_that_breaks_by_accident_is_not_caught(cases):
    ports = {"broken": Fault("broken", lambda **_: int("not a number"))}
    assert fates_of("number_count", ports, cases) == {"broken": "survived"}


def test_a_case_that_the_kernel_fails_catches_nothing(cases, monkeypatch):
    monkeypatch.setattr(oarlock, "concat", lambda xs, axis=0: xs)
    with pytest.raises(AssertionError, match="concat/"):
        fates_of("concat", {"same": Fault("same", oarlock.concat)}, cases)


def test_only_a_survivor_may_be_listed():
    fates = {"a": "caught", "b": "survived", "c": "caught", "d": "survived", "e": "missed: by x"}
    problems = problems_in(fates, dict.fromkeys("cde", "equivalent"))
    assert problems == ["survived: b", "caught, but listed: c", "missed: by x, but listed: e"]
