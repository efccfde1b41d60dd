"""The tables alone catch every faulty port."""

import math
import tomllib
from pathlib import Path

import numpy as np
import pytest

import oarlock
import oarlock_conformance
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


def samples_in(value):
    if isinstance(value, dict) and "at" in value:
        yield value
    elif isinstance(value, (dict, list)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from samples_in(each)


def test_a_huge_result_is_sampled_where_a_port_that_stops_at_31_bits_would_leave_zeros():
    """The test above shows that too, but CI has no time for it."""
    tables = Path(oarlock_conformance.__file__).parent.glob("ops/*/*.toml")
    samples = samples_in([tomllib.loads(table.read_text("utf-8")) for table in tables])
    huge = [sample for sample in samples if math.prod(sample["shape"]) > 2**31]
    assert huge
    for sample in huge:
        places = np.ravel_multi_index(np.transpose(sample["at"]), sample["shape"])
        assert np.array(sample["data"])[places >= 2**31].any(), sample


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
