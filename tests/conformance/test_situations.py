"""Views into larger buffers, tensors that overlap, and second calls."""

from itertools import combinations, product

import numpy as np
import pytest

from oarlock_conformance.cases.calls import other_values
from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.cases.together import together_rows
from oarlock_conformance.files import UsageError
from oarlock_conformance.worker.wire import decode
from oarlock_reference.catalogue import OPERATORS
from tests.conformance.test_reproducers import passes

OPS = ["gather_nd", "roll", "sequence_erase", "sequence_pad"]
WRAPPING = """
import numpy as np, oarlock
state = {{}}

def tensors(value):
    if isinstance(value, (list, tuple)):
        return [x for entry in value for x in tensors(entry)]
    return [value] if isinstance(value, np.ndarray) else []

def wrapped(kernel):
    def port(**args):
        result = kernel(**args)
        inputs = tensors([*args.values()])
{}
        return result
    return port

for name in {ops}:
    globals()[name] = wrapped(getattr(oarlock, name))
"""
CACHING = """
        attributes = [value for value in args.values() if not tensors(value)]
        key = repr([kernel, [x.shape for x in inputs], attributes])
        result = state.setdefault(key, result)"""
SCRATCH = """
        if isinstance(result, np.ndarray) and result.nbytes < 9999:
            scratch = state.setdefault(0, np.empty(9999, np.uint8))[: result.nbytes]
            scratch = scratch.view(result.dtype).reshape(result.shape)
            scratch[...], result = result, scratch"""
BETWEEN = """
        for x in inputs:
            if not x.flags.c_contiguous:
                np.lib.stride_tricks.as_strided(x, [2], [x.itemsize])[1] = 0"""


@pytest.mark.parametrize(
    ("fault", "ops", "cases", "verdict"),
    [
        (CACHING, OPS, "after-another-x", "wrong-result"),
        (SCRATCH, OPS[:2], "after-another-x", "changed-input"),
        (BETWEEN, OPS, "view-as-x[spaced]", "changed-input"),
    ],
    ids=["caching", "scratch", "between"],
)
def test_one_case_alone_shows_it_and_so_does_its_script(fault, ops, cases, verdict, oarlock, write):
    port = write("port.py", WRAPPING.format(fault, ops=ops))
    chosen = [word for op in ops for word in ("-k", f"{op}/{cases}")]
    run = oarlock("check", port, *chosen, "--reproducers", "out")
    results = run.report["results"]
    assert [(each["verdict"], "alone" in each) for each in results] == [(verdict, False)] * len(ops)
    scripts = [each["reproducer"] for each in run.report["faults"]]
    assert not any(map(passes, scripts))
    write("port.py", WRAPPING.format("", ops=ops))
    assert all(map(passes, scripts))


def test_a_crash_in_the_second_call_is_repeated_with_the_first(oarlock, backend):
    port = backend(
        "seen.append(x.shape)\n    if seen[-2:] == [x.shape] * 2: os.abort()", "seen = []"
    )
    run = oarlock(
        "check", port, "-k", "expand_v2/scalar-to-matrix", "-k", "expand_v2/after-another-x"
    )
    assert (run.verdicts["after-another-x"], "alone" in run.report["results"][-1]) == (
        "crash",
        False,
    )


def test_every_operator_has_them_for_each_tensor(cases):
    ids = {case.id for case in cases}
    for op, operator in OPERATORS.items():
        if operator.executable:
            tensors = [
                name for name in operator.having("data", "index") if name in operator.plainest
            ]
            assert {f"{op}/view-as-{name}[offset]" for name in tensors} <= ids
            assert any(id_.startswith(f"{op}/after-another-") for id_ in ids)


ROW = """
format = 1
op = "concat"
[[case]]
name = "mine"
why = "Mine."
args.xs = [
    { dtype = "int64", data = [1, 2, 3], within = { buffer = 1, size = 4, offset = 0 } },
    { dtype = "int64", data = [2, 3, 4], within = { buffer = 1, size = 4, offset = 1 } },
]
before.axis = -1
result = "reference"
"""


def test_tensors_within_one_buffer_overlap(write):
    (case,) = load_cases([write("t.toml", ROW)])
    first, second = decode(case.args["xs"])
    first[1] = 9
    assert (second.tolist(), case.before["axis"]) == ([9, 3, 4], -1)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[2, 3, 4]", "[2, 5, 4]", "differ where they overlap"),
        ("offset = 1", "offset = 2", "ends past the `size`"),
        ("size = 4, offset = 1", "size = 5, offset = 1", "the same `size` and `dtype`"),
        ("size = 4", "size = 99999999999", "at most"),
        ("before.axis = -1", "before.axis = 7", "before: the reference refuses"),
        ("before.axis", "before.axes", "`before` has 'axes'"),
    ],
)
def test_a_faulty_row_is_refused_with_its_cause(old, new, words, write):
    with pytest.raises(UsageError, match=words):
        load_cases([write("t.toml", ROW.replace(old, new))])


@pytest.mark.parametrize("op", ["transpose", "gather", "slice", "roll_grad"])
def test_every_pair_of_features_occurs(op):
    features = []
    for row in together_rows(op):
        _, sizes, _, axis, *form = row["name"].split("-")
        shape = [*map(int, sizes.split("x"))]
        size = max(shape) if max(shape) > 3 else "tiny"
        features.append(
            (*row["dtypes"], *row["layouts"], size, len(shape), axis == "0", "-".join(form))
        )
    for first, second in combinations(zip(*features), 2):
        missing = set(product(first, second)) - set(zip(first, second))
        assert missing <= {(1, False)}  # a vector has only axis 0
    assert len({each[0] for each in features}) >= 12


def test_another_value_of_a_0d_tensor_is_one_too():
    assert {(type(each), each.shape) for each in other_values(np.array(3))} == {(np.ndarray, ())}
