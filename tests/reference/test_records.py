"""The records: what each declares, and graph calls of the shapes that a record can have."""

import sys

import numpy as np
import pytest

from oarlock_conformance.cases.case import keywords_of
from oarlock_reference import RULES, OperatorError, for_profile, run_op, sequence_enumerate
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import (
    ORIGINAL,
    PADDLE_2_6,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
)
from oarlock_reference.spec.graph import run_graph


@pytest.mark.parametrize("op", OPERATORS)
def test_a_record_lists_the_rules_of_its_module_in_order(op):
    operator = OPERATORS[op]
    module = sys.modules[operator.functions[0].__module__]
    declared = [value for value in vars(module).values() if isinstance(value, Rule)]
    own = [rule for rule in declared if rule.op == op]
    assert [rule for rule in operator.rules if rule in own] == own
    assert set(keywords_of(operator.functions[0])) <= operator.arguments.keys()
    assert operator.gradient_of in (None, *OPERATORS)
    assert {rule.op for rule in operator.rules} <= {op}


def test_profiles_are_ordered_by_age():
    assert ORIGINAL < PADDLE_2_6 <= PADDLE_2_6 < PADDLE_3_3
    assert PADDLE_3_3 > PADDLE_2_6 >= PADDLE_2_6 > ORIGINAL
    assert not any([ORIGINAL >= PADDLE_2_6, PADDLE_3_3 <= PADDLE_2_6, ORIGINAL > ORIGINAL])


@pytest.mark.parametrize(
    ("rule", "origins", "text"),
    [
        ("gather_tree.parent_not_negative", "guard guard source", "guard; source from paddle-3.3"),
        ("expand_v2.rank_positive", "source None None", "source; gone from paddle-2.6"),
    ],
)
def test_a_rule_has_an_origin_under_each_profile(rule, origins, text):
    found = [RULES[rule].origin_under(each) for each in (ORIGINAL, PADDLE_2_6, PADDLE_3_3)]
    assert (" ".join(map(str, found)), RULES[rule].origins) == (origins, text)


def test_a_profile_that_lacks_the_operator_or_does_not_exist():
    for profile, rule in [
        ("paddle-3.3", "known_type"),
        ("3", "argument_form"),
        (3, "argument_form"),
    ]:
        with pytest.raises(OperatorError, match=f"call.{rule}"):
            sequence_enumerate(None, 2, profile=profile)
    assert for_profile("paddle-2.6").run_op("expand_v2", {"X": np.array(1)})["Out"].shape == ()
    with pytest.raises(OperatorError, match="rank_positive"):
        run_op("expand_v2", {"X": np.array(1)})


HALVES = Operator(
    job=Job.JOIN,
    functions=(lambda x, sizes, profile: ([x[:1], x[1:]], sizes),),
    rules=(),
    plainest={},
    graph_type="halves2",
    inputs=(
        Input("X", "x"),
        Input("Sizes", "sizes", required=False),
        Input("SizeList", "sizes", "list", required=False),
    ),
    attributes=(Attribute("sizes", "sizes", required=False, default=()),),
    outputs=(Output("Out", "list"), Output("XShape", "unused"), Output("Length")),
)


@pytest.mark.parametrize(
    ("inputs", "attrs", "sizes"),
    [
        ({"Sizes": "tensor", "SizeList": ["a", "b"]}, {"sizes": "attribute"}, "tensor"),
        ({"SizeList": ["a", "b"]}, {"sizes": "attribute"}, ["a", "b"]),
        ({"SizeList": []}, {"sizes": "attribute"}, "attribute"),
        ({}, {}, ()),
    ],
)
@pytest.mark.parametrize("outputs", [None, ["Length", "Out"], ["Out", "XShape", "Length"]])
def test_several_outputs_and_sizes_in_three_forms(inputs, attrs, sizes, outputs):
    results = run_graph(HALVES, {"X": "ab", **inputs}, attrs, outputs, ORIGINAL)
    assert results == {"Out": ["a", "b"], "Length": sizes}


def test_a_graph_call_goes_by_type_and_needs_each_computed_output(monkeypatch):
    monkeypatch.setitem(OPERATORS, "halves", HALVES)
    assert run_op("halves2", {"X": "ab"})["Out"] == ["a", "b"]
    with pytest.raises(OperatorError, match="known_type"):
        run_op("halves", {"X": "ab"})
    with pytest.raises(OperatorError, match="Length is missing"):
        run_op("halves2", {"X": "ab"}, {}, ["Out", "XShape"])


def test_what_is_owed_changes_from_a_profile_on():
    tile = OPERATORS["tile"]
    assert (tile.family, OPERATORS["squeeze"].family) == ("tile", "reshaping")
    for dtype, rank, owed in [("bool", 6, [True, True]), ("float16", 7, [False, True])]:
        assert [tile.owed_under(p).covers(dtype, rank) for p in (PADDLE_2_6, PADDLE_3_3)] == owed
    assert not tile.owed_under(PADDLE_3_3).covers("bool", 8)
    assert OPERATORS["embedding"].main_argument == "weight"
