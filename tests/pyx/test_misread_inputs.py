"""Inputs that NumPy alone would misread, in every argument of each operator."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import oarlock
import oarlock_reference
from oarlock import LoDTensor
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.worker.wire import decode, encode
from oarlock_reference.catalogue import OPERATORS

RUNNABLE = [op for op, operator in OPERATORS.items() if operator.executable]
on_both = pytest.mark.parametrize("module", [oarlock, oarlock_reference], ids=lambda m: m.__name__)


def with_each_argument(op, change):
    """The plainest call, with one tensor, list or integer at a time changed as an array."""
    args = decode({"map": plainest_case(op).args})
    for name, value in args.items():
        if isinstance(value, tuple):
            yield args | {name: (change(value[0]), value[1])}
            yield args | {name: (value[0], [change(np.array(value[1][0]))])}
        elif isinstance(value, list) and isinstance(value[0], np.ndarray):
            yield args | {name: [*value[:-1], change(value[-1])]}
        elif not isinstance(value, str | bool):
            yield args | {name: change(np.array(value))}


def outcome(module, op, args):
    try:
        return encode(getattr(module, op)(**args))
    except module.OperatorError as error:
        return error.rule


def right(module, op):
    return outcome(module, op, decode({"map": plainest_case(op).args}))


@on_both
@pytest.mark.parametrize("op", RUNNABLE)
def test_a_masked_item_is_refused_and_an_idle_mask_is_not(module, op):
    def masking_the_last(array):
        return np.ma.array(array, mask=np.arange(array.size) == array.size - 1)

    for args in with_each_argument(op, masking_the_last):
        assert outcome(module, op, args) == "call.argument_form"
    for args in with_each_argument(op, lambda array: np.ma.array(array, mask=False)):
        assert outcome(module, op, args) == right(module, op)


@on_both
@pytest.mark.parametrize("op", RUNNABLE)
def test_a_lod_tensor_is_never_read_as_a_list(module, op):
    batch = LoDTensor(np.array([[0, 1]]), (np.array([0, 1]),))  # its parts would stack
    args = decode({"map": plainest_case(op).args})
    for name, value in args.items():
        if not isinstance(value, tuple | str):
            wrongs = [batch, [batch], [tuple(batch)]]
            if name == OPERATORS[op].lod_argument:
                wrongs = wrongs[:1] if isinstance(value, list) else wrongs[1:]
            for wrong in wrongs:
                refusal = outcome(module, op, args | {name: wrong})
                assert refusal in ("call.argument_form", "expand_v2.shape_valid")


@on_both
def test_windows_are_not_looked_up_with_their_offsets(module):
    windows = module.sequence_enumerate(LoDTensor.from_sequences([[7]]), 2)
    rows, lod = module.embedding(windows, np.arange(8.0)[:, None])
    assert (rows.tolist(), lod[0].tolist()) == ([[[7], [0]]], [0, 1])


@on_both
def test_a_batch_is_looked_up_and_pooled(module):
    batch, weight = LoDTensor.from_sequences([[1, 2], [], [3]]), np.arange(8.0).reshape(4, 2)
    pooled = module.sequence_pool(module.embedding(batch, weight), "SUM")
    assert pooled.tolist() == [[[6, 8]], [[0, 0]], [[6, 7]]]


@pytest.mark.parametrize("op", RUNNABLE)
def test_an_object_with_only_dlpack_is_taken(op):
    def wrapped(array):
        return SimpleNamespace(__dlpack__=array.__dlpack__)

    for args in with_each_argument(op, wrapped):
        assert outcome(oarlock, op, args) == right(oarlock, op)


@on_both
@pytest.mark.parametrize(
    ("x", "dtype"),
    [
        ([2**63 + 1, 1], "uint64"),
        (([2**63 + 1], (True,)), "uint64"),
        ([np.array([2**60 + 1], "uint64"), np.array([-1])], "int64"),
        ([2**60, 0.5], "float64"),
        ([2**63 + 1, -1], None),
        ([2**60 + 1, 0.5], None),
        ([np.array([2**60 + 1]), np.array([0.5])], None),
        ([[1], np.ma.array([2], mask=True)], None),
        ([1.0, np.ma.masked], None),
        (np.ma.array(np.zeros(1, "i4,i4"), mask=[(False, True)]), None),
    ],
)
@pytest.mark.filterwarnings("ignore:Warning. converting a masked element")
def test_no_item_of_a_list_is_rounded_or_unmasked(module, x, dtype):
    if dtype is None:
        assert outcome(module, "flatten", {"x": x}) == "call.argument_form"
    else:
        result = module.flatten(x)
        assert (result.dtype, result.tolist()) == (dtype, np.array(x, object).ravel().tolist())


@pytest.mark.parametrize(
    ("x", "place"),
    [
        (pa.table({"a": [1, 2], "b": [2**60 + 1, None]}), "[1, 1]"),
        (pa.record_batch({"a": [None, 1]}), "[0, 0]"),
        ([[1, 2], pa.array([2**60 + 1, None])], "[1, 1]"),
        (np.ma.array([[1, 2]], mask=[[False, True]]), "[0, 1]"),
    ],
    ids=["table", "batch", "list", "masked"],
)
def test_a_missing_item_is_named_by_its_place(x, place):
    with pytest.raises(
        oarlock.InvalidArgumentError, match=r"x holds a (null|masked item)"
    ) as error:
        oarlock.flatten(x)
    assert f"at {place}" in str(error.value)


def test_a_table_without_nulls_is_a_matrix():
    assert oarlock.transpose(pa.table({"a": [1, 2], "b": [2**60 + 1, 4]}), [1, 0]).tolist() == [
        [1, 2],
        [2**60 + 1, 4],
    ]


@on_both
def test_out_may_not_hide_the_result(module):
    out = np.ma.array([0, 0], mask=[False, True])
    assert outcome(module, "flatten", {"x": [1, 2], "out": out}) == "call.out_valid"
