"""The engine that takes rows by index, through its four operators, against NumPy."""

import pickle

import numpy as np
import pytest

import oarlock
from tests.pyx.test_strided import assert_same, random_shape, random_view
from tools.racing import race

RECENT = oarlock.for_profile("paddle-3.3")  # where an index may count from the end
COUNTS = [1, 2, 7, 33, 50, 1024, 1025, 2500]  # around the batches, and the threads' shares


def random_count(chance, row_items):
    return chance.choice([count for count in COUNTS if count == 1 or count * row_items < 20_000])


def as_index(chance, values):
    """The values in either width and byte order, and at times not contiguous or not aligned."""
    dtype = np.dtype(chance.choice(["i4", "i8", "i8", ">i4"]))
    step, offset = chance.choice([1, 1, 2]), chance.integers(2)
    buffer = np.zeros(offset + step * values.size * dtype.itemsize, "uint8")
    index = np.ndarray((*values.shape, step), dtype, buffer, offset)[..., 0]
    index[...] = values
    return index


def gather(chance, x):
    axis = chance.integers(x.ndim)
    size = x.shape[axis]
    shape = () if chance.random() < 0.2 else (random_count(chance, x.size // size),)
    index = as_index(chance, chance.integers(-size, size, shape))
    return RECENT.gather(x, index, axis), np.asarray(x.take(index, axis))


def index_select(chance, x):
    axis = chance.integers(-x.ndim, 0)
    size = x.shape[axis]
    index = as_index(chance, chance.integers(size, size=(random_count(chance, x.size // size), 1)))
    return oarlock.index_select(x, index, axis), x.take(index[:, 0], axis)


def gather_nd(chance, x):
    depth = chance.integers(x.ndim + 1)
    sizes, row = np.array(x.shape[:depth], int), x.shape[depth:]
    shape = 2, random_count(chance, np.prod(row))
    index = as_index(chance, chance.integers(-sizes, sizes, (*shape, depth)))
    expected = np.broadcast_to(x[tuple(np.moveaxis(index, -1, 0))], shape + row)
    return RECENT.gather_nd(x, index), expected


def embedding(chance, x):
    weight = x[(0,) * (x.ndim - 2)] if x.ndim > 1 else x[:, None]
    rows, width = weight.shape
    ids = as_index(chance, chance.integers(rows, size=(random_count(chance, width), 2)))
    padding_idx = chance.integers(-1, rows)
    expected = weight[ids]
    expected[ids == padding_idx] = np.zeros((), x.dtype)
    return oarlock.embedding(ids, weight, padding_idx), expected


each_take = pytest.mark.parametrize("take", [gather, index_select, gather_nd, embedding])


@each_take
def test_views_of_any_strides_and_item_size(take, path):
    chance = np.random.default_rng(21)
    for itemsize in [1, 2, 3, 4, 8, 16, 72] * 20:
        x = random_view(chance, random_shape(chance), np.dtype(f"V{itemsize}"))
        assert_same(*take(chance, x.copy() if chance.random() < 0.3 else x))


@each_take
@pytest.mark.parametrize("dtype", [">i4", [("a", ">i2"), ("b", "<i8")]], ids=str)
def test_swapped_items_come_out_native(take, dtype):
    chance, dtype = np.random.default_rng(22), np.dtype(dtype)
    for _ in range(5):
        shape = [*random_shape(chance), 2]
        result, expected = take(chance, random_view(chance, shape, dtype))
        assert result.dtype == dtype.newbyteorder("=")
        assert_same(result, expected.astype(result.dtype))


@pytest.mark.parametrize("dtype", ["<i2", ">i2"])
def test_the_source_is_not_copied_whole(dtype):
    x = np.broadcast_to(np.array([1, 0, 2], dtype)[::2], (2**50, 2))
    assert oarlock.gather(x, [2**50 - 1]).tolist() == [[1, 2]]
    assert oarlock.gather_nd(x, [[2**49, 1]]).tolist() == [2]
    assert oarlock.embedding([2**40, 3], x, 3).tolist() == [[1, 2], [0, 0]]


@pytest.mark.parametrize("count", [3, 100, 5000])
@pytest.mark.parametrize("shape", [(1, 4, 2), (50, 4, 1), (0, 4, 1), (1, 4, 300)], ids=str)
def test_the_first_bad_index_is_reported(shape, count, path):
    for first in (0, count // 2, count - 1):
        index = np.zeros(count, int)
        index[first:], index[first] = -(2**63), 4
        with pytest.raises(oarlock.OutOfRangeError, match=rf"index\[{first}\] is 4, .* size 4"):
            RECENT.gather(np.zeros(shape, "int8"), index, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: oarlock.gather(x, 2), "index is 2, but axis 0 of x has size 2"),
        (lambda x: oarlock.index_select(x, [[0], [-1]]), r"index\[1, 0\] is -1, .* be negative"),
        (lambda x: RECENT.gather_nd(x, [[1, 2], [0, -4]]), r"index\[1, 1\] is -4, but axis 1"),
        (lambda x: oarlock.embedding([[5, 0], [-1, 9]], x, 5), r"ids\[1, 0\] is -1, .* negative"),
        (lambda x: oarlock.embedding([2], x), r"ids\[0\] is 2, but weight has 2 rows"),
    ],
)
def test_messages_name_the_value_and_its_place(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.zeros((2, 3)))


@pytest.mark.parametrize("size", [16, 17, 64, 65, 256, 257])
def test_short_rows_that_are_prefetched(size, path):
    chance = np.random.default_rng(size)
    weight = chance.integers(1, 250, (9, size), "uint8")[::-1]
    for count in (1, 16, 17, 2100):
        ids = chance.integers(0, 9, count)
        assert np.array_equal(oarlock.embedding(ids, weight, 3), weight[ids] * np.c_[ids != 3])
    ids[[1500, 2099]] = 9
    with pytest.raises(oarlock.InvalidArgumentError, match=r"ids\[1500\] is 9"):
        oarlock.embedding(ids, weight)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_rows_of_every_short_size(dtype, path):
    chance = np.random.default_rng(23)
    for size in [*range(1, 67), 129, 1024, 8192, 8193]:
        x = chance.integers(256, size=(70, size), dtype="uint8")
        for count in (3, 4, 45):
            index = chance.integers(70, size=count).astype(dtype)
            assert_same(oarlock.gather(x, index), x[index])
            assert_same(oarlock.gather(np.stack([x, ~x]), index, 1), np.stack([x, ~x])[:, index])
            index[-1] = -1
            assert_same(RECENT.gather(x, index), x[index])
            index[-1] = 70
            with pytest.raises(oarlock.OutOfRangeError, match=rf"index\[{count - 1}\] is 70"):
                oarlock.gather(x, index)


def test_out_of_range_is_an_index_error_and_a_value_error():
    with pytest.raises(IndexError) as caught:
        oarlock.gather([1], [1])
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError)
    assert (type(error), error.category) == (oarlock.OutOfRangeError, "OutOfRange")
    assert error.rule == "gather.index_in_range"


def test_huge_results_without_bytes_cost_nothing():
    size = 2**40
    assert oarlock.gather(np.zeros((size, 3, 0)), [2, 1], 1).shape == (size, 2, 0)
    assert oarlock.gather(np.ndarray((size, 3), "V0"), [2], 1).shape == (size, 1)
    assert oarlock.gather_nd(np.zeros(0), np.zeros((size, 0), int)).shape == (size, 0)
    assert oarlock.embedding(np.zeros((size, 0), int), np.zeros((1, 9))).shape == (size, 0, 9)


def test_the_highest_rank_is_numpys():
    x = np.arange(6).reshape(2, *[1] * (30 if np.__version__.startswith("1.") else 62), 3)
    assert_same(oarlock.gather(x, [2, 0], -1), x[..., ::-2])
    assert oarlock.gather_nd(x, np.array(x.shape) - 1).tolist() == 5
    for call in (lambda: oarlock.gather_nd(x, x[..., :0]), lambda: oarlock.embedding(x, [[1]])):
        with pytest.raises(oarlock.InvalidArgumentError, match="result_fits"):
            call()


# 2 is just outside the table, where it finds 9s. The far ones would crash.
VALUES = [2, 0, 1, 0, 2**40, 1, -(2**40), 0, 1, 0, -1, 1]
TABLE = np.array([9, 0, 1, 9], "int8").repeat(64).reshape(4, 64)[1:3]


@pytest.mark.parametrize(
    "take",
    [
        lambda index: oarlock.gather(TABLE, index),
        lambda index: oarlock.gather(TABLE.T, index, 1).T,
        lambda index: oarlock.index_select(TABLE.T, index[:1000], 1).T,
        lambda index: oarlock.gather_nd(TABLE, index.reshape(-1, 1)),
        lambda index: oarlock.embedding(index, TABLE[:, ::2], -(2**40)),
    ],
)
def test_an_index_that_is_rewritten_in_mid_call_is_read_once(take, path):
    def is_sound(index):
        rows = take(index)
        return rows.max() <= 1 and (rows == rows[:, :1]).all()

    race(is_sound, 2**13, VALUES)


@pytest.mark.large
@pytest.mark.parametrize(
    "take",
    [
        oarlock.gather,
        lambda x, index: oarlock.index_select(x.T, index, 1).T,
        lambda x, index: oarlock.gather_nd(x, index[:, None]),
        lambda x, index: oarlock.embedding(index, x),
    ],
)
def test_results_past_2_to_the_31(take):
    x = (np.arange(7 * 2**16) % 251).astype("uint8").reshape(7, -1)
    result = take(x, np.arange(2**15 + 3, dtype="int32") % 7)
    assert result.size > 2**31
    assert all((result[row::7] == x[row]).all() for row in range(7))


@pytest.mark.large
def test_rows_that_start_past_2_to_the_31():
    x = np.zeros((2**16 + 1, 2**16), "uint8")  # untouched pages take no memory
    x[-1, -1] = 7
    assert oarlock.gather(x, np.int32([2**16]))[0, -1] == 7
    assert oarlock.gather(x.ravel(), [x.size - 1]).tolist() == [7]
