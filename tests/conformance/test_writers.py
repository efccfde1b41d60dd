"""What a backend may give where two writers share a place, and where a LoD no longer fits."""

import numpy as np
import pytest

from oarlock_conformance.cases.tables import built_in_case, load_cases
from oarlock_conformance.files import UsageError
from oarlock_conformance.run.freedoms import is_allowed
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.wire import decode
from oarlock_reference import for_profile

F = np.float32
TWICE = {"x": F([1, 2, 3]), "index": np.array([1, 1]), "updates": F([7, 8])}
ROUNDING = TWICE | {"index": np.array([1, 1, 1]), "updates": F([2**24, 1, 1]), "overwrite": False}
HALVES = {"x": np.float16([0]), "index": np.zeros(3, int), "out_grad": np.float16([2048, 1, 1])}
PUT = {"x": F([[1, 2]]), "index": np.array([[0, 0]]), "value": F([[7, 8, 9]]), "axis": -1}
BAG = {"ids": (np.array([[0], [1], [1]]), [[0, 3]]), "weight": F([[2**24], [1]])}


@pytest.mark.parametrize(
    ("op", "args", "right", "wrong"),
    [
        ("scatter", TWICE, [[1, 7, 3]], [[1, 2, 3], [1, 15, 3], [7, 7, 3]]),
        ("scatter", TWICE | {"overwrite": False}, [], [[1, 17, 3], [1, 15.000001, 3], [1, 8, 3]]),
        ("scatter", ROUNDING, [[1, 2**24 + 2, 3]], [[1, 2**24 + 64, 3], [1.0000001, 2**24, 3]]),
        ("gather_grad", HALVES, [], [[2048]]),
        ("put_along_axis", PUT, [[[7, 2]]], [[[9, 2]], [[1, 2]]]),
        (
            "index_put",
            {"x": F([1, 2]), "indices": [np.array([-1, 1])], "value": F([7, 8])},
            [[1, 7]],
            [[7, 8]],
        ),
        (
            "strided_copy",
            {"x": F([1, 2]), "value": F([7, 8]), "shape": [2], "strides": [0], "offset": 1},
            [[1, 7]],
            [[7, 8]],
        ),
        ("fused_embedding_seq_pool", BAG, [[[2**24 + 2]]], [[[2**24 + 64]], [[np.nan]]]),
    ],
)
def test_every_right_result_is_accepted_and_no_other(op, args, right, wrong):
    expected = getattr(for_profile("original"), op)(**args)
    verdicts = [
        is_allowed(op, args, expected, np.array(each, expected.dtype)) for each in right + wrong
    ]
    assert verdicts == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize(
    ("name", "lod", "strict", "verdict"),
    [
        ("axis-0", [[0, 1, 1, 3]], False, "pass"),  # as Paddle leaves it, on four rows
        ("axis-0", [[0, 1, 1, 3]], True, "wrong-result"),
        ("axis-0", [[0, 1, 1, 4]], False, "wrong-result"),
        ("axis-1", None, False, "wrong-result"),
    ],
)
def test_only_a_lod_that_no_longer_fits_may_stay_or_go(name, lod, strict, verdict):
    case = built_in_case("gather", f"gather/lod-{name}")
    result = decode(case.expect["original"].outcomes[0].result)
    value = (result, lod) if lod else result[0]
    assert judge(case, "original", Reply("result", 0, value), strict).verdict == verdict


def test_a_backend_without_lod_is_not_asked_about_one(oarlock, backend):
    for top, verdict in [("TAKES_LOD = False", "unsupported"), ("del TAKES_LOD", "broken")]:
        run = oarlock(
            "check",
            backend("x.shape", top),
            "-k",
            "expand_v2/lod-axis-1",
            "-k",
            "expand_v2/column[",
        )
        assert run.verdicts["lod-axis-1"] == verdict
        assert ("set TAKES_LOD = False" in run.out) == (verdict == "broken")


def test_a_graph_may_not_write_a_place_twice(write):
    table = """
        format = 1
        op = "scatter"
        [[case]]
        name = "twice"
        why = "Either row may stay."
        args.x = { dtype = "float32", data = [1, 2] }
        args.ids = { dtype = "int64", data = [1, 1] }
        nodes = [{ out = "a", op = "scatter", x = "x", index = "ids", updates = "x" }]
        result = "reference"
    """
    with pytest.raises(UsageError, match="writes a place twice"):
        load_cases([write("t.toml", table)])
