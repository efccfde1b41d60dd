"""What each operator's freedom allows, and what it does not."""

import json

import numpy as np
import pytest

from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import ProtocolError, Reply, read_reply

WINDOWS = np.array([[7, 9]])


@pytest.mark.parametrize(
    ("case_id", "value", "verdict"),
    [
        ("assign_pos/dropped-slot", np.array([2, 0, 3]), "pass"),
        ("assign_pos/dropped-slot", np.array([0, 2, 3]), "wrong-result"),
        ("assign_pos/dropped-slot", np.array([2, 3, 3]), "wrong-result"),
        ("assign_pos/graph", {"Out": np.array([1, 0, 2])}, "pass"),
        ("limit_by_capacity/capacity-is-shared", np.array([1, 2, 2]), "pass"),
        ("limit_by_capacity/capacity-is-shared", np.array([3, 2, 0]), "wrong-result"),
        ("limit_by_capacity/capacity-is-shared", np.array([2, 2, 0]), "wrong-result"),
        ("prune_gate_by_capacity/one-over-quota", np.array([-1, 0, 1, 0]), "pass"),
        ("prune_gate_by_capacity/one-over-quota", np.array([0, 1, 0, -1]), "wrong-result"),
        ("prune_gate_by_capacity/one-over-quota", np.array([0, -1, 1, -1]), "wrong-result"),
        ("expand_v2/negative-zero[float32]", np.zeros((2, 2), "float32"), "wrong-result"),
        ("concat_p/unknown-on-the-axis", ([2, -1], "float32", "lod_tensor"), "pass"),
        ("concat_p/unknown-on-the-axis", ([2, 4.0], "float32", "lod_tensor"), "wrong-result"),
        ("sequence_enumerate/one-row", (WINDOWS, [[0, 2]]), "wrong-result"),
        ("sequence_enumerate/one-row", (WINDOWS, []), "wrong-result"),
        ("sequence_enumerate/one-row", WINDOWS, "wrong-result"),
    ],
)
def test_freedoms_hold_only_without_strict(case_id, value, verdict, cases):
    case = next(case for case in cases if case.id == case_id)
    assert judge(case, "original", Reply("result", value=value), strict=False).verdict == verdict
    assert (
        judge(case, "original", Reply("result", value=value), strict=True).verdict == "wrong-result"
    )


def test_only_a_safety_case_minds_that_cum_count_is_overwritten(cases):
    verdicts = {
        case.id: judge(
            case, "original", Reply("result", value=value, changed=["cum_count"]), False
        )[0]
        for case in cases
        for name, value in [
            ("one-slot", np.array([0])),
            ("cum-count-survives", np.array([1, 2, 0])),
        ]
        if case.id == f"assign_pos/{name}"
    }
    assert [*verdicts.values()] == ["pass", "changed-input"]


def test_a_short_reply_cannot_stand_for_a_huge_tensor():
    value = {"dtype": "int8", "shape": [2**40], "hex": "00", "cycle": True}
    with pytest.raises(ProtocolError, match="cycle"):
        read_reply(json.dumps({"id": 1, "status": "result", "value": value}).encode(), 1)
