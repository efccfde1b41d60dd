"""The reference against the tables under every profile, and the catalogue against the tables."""

import numpy as np
import pytest

import oarlock_reference
from oarlock_conformance.run.judge import judge
from oarlock_reference import PROFILES, RULES, for_profile
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import ask


@pytest.mark.parametrize("profile", PROFILES)
def test_tables(profile, cases):
    backend = oarlock_reference if profile == "original" else for_profile(profile)
    judged = {
        case.id: judge(case, profile, ask(backend, case), strict=True)
        for case in cases
        if profile in case.expect and not case.large
    }
    assert len(judged) > 800
    assert {id_: each for id_, each in judged.items() if each.verdict != "pass"} == {}


def first_expectations(cases):
    """Those under `original`, and those of rules that only Paddle 3.3 lets a call reach."""
    first = [case.expect["original"] for case in cases]
    reached = {each.outcomes[0].error for each in first}
    later = [case.expect["paddle-3.3"] for case in cases if "paddle-3.3" in case.expect]
    return first + [each for each in later if each.outcomes[0].error not in reached]


def test_every_rule_has_a_case(cases):
    assert {each.outcomes[0].error for each in first_expectations(cases)} == {None, *RULES}


def test_every_rule_that_paddle_states_has_a_required_case_for_other_backends(cases):
    expectations = first_expectations([case for case in cases if not case.own_api])
    required = {each.outcomes[0].error for each in expectations if each.level == "required"}
    assert required - {None} == {rule.id for rule in RULES.values() if rule.origin != "guard"}


def test_no_two_cases_make_the_same_call(cases):
    """An orthogonal array cannot do without a row, even one that another case happens to equal."""
    calls = {}
    for case in (case for case in cases if "/together-" not in case.id):
        assert calls.setdefault(repr((case.call, case.args, case.before)), case.id) == case.id


def test_paddle_3_has_lost_six_operators():
    backend = for_profile("paddle-3.3")
    assert [op for op in OPERATORS if not hasattr(backend, op)] == [
        "concat_p",
        "fused_embedding_seq_pool",
        "sequence_enumerate",
        "sequence_erase",
        "sequence_pad",
        "sequence_unpad",
    ]
    assert not hasattr(backend, "infer_concat_p")
    with pytest.raises(oarlock_reference.NotFoundError, match="known_type"):
        backend.run_op("concat_p", {})


def test_an_unknown_profile_is_refused():
    with pytest.raises(ValueError, match=r"paddle-2\.6"):
        for_profile("paddle-2")


def test_it_declines_a_result_that_would_take_minutes():
    with pytest.raises(NotImplementedError, match="at most"):
        oarlock_reference.expand_v2([True], [2**25 + 1])


def test_out_may_not_be_an_input():
    x = np.ones(1)
    with pytest.raises(oarlock_reference.InvalidArgumentError, match="overlaps"):
        oarlock_reference.expand_v2(x, [1], out=x)


def test_the_result_is_out_itself():
    out = np.zeros(2, "int64")
    assert oarlock_reference.roll([1, 2], 1, out=out) is out
    assert out.tolist() == [2, 1]
