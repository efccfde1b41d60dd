"""The engines that read values, against NumPy, on inputs that take several blocks and threads."""

from itertools import product

import numpy as np
import pytest

import oarlock
import oarlock_reference
from oarlock_conformance.worker.wire import dtype_named
from tools.racing import EVERY, race

DTYPES = [
    "bool",
    "int8",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "float64",
]


def drawn(shape, dtype, seed=0):
    """Half of the items tie with many others, and the rest have any bits but those of a NaN."""
    rng, dtype = np.random.default_rng(seed), dtype_named(dtype)
    few = rng.integers(-2, 3, shape).astype(dtype)
    if dtype.kind == "b":
        return few
    wide = np.frombuffer(rng.bytes(few.nbytes), dtype).reshape(shape)
    return np.where((rng.random(shape) < 0.5) & (wide == wide), wide, few)


@pytest.mark.parametrize(
    "shapes",
    [
        [(5000,), ()],
        [(700, 3), (3,)],
        [(700, 1), (700, 5)],
        [(3, 1, 2100), (4, 1)],
        [(9, 130), (130,)],
        [(3, 170, 250), (3, 1, 250)],  # a row that repeats for more than a block, and then changes
        [(2, 1, 3, 1, 50), (7, 1, 9, 1)],
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", DTYPES)
def test_pairs_broadcast_either_way(shapes, dtype, path):
    for one, other in (shapes, shapes[::-1]):
        x, y = drawn(one, dtype), drawn(other, dtype, 1)
        assert np.array_equal(oarlock.less_equal(x, y), x <= y)
        assert np.array_equal(oarlock.not_equal(x, y), x != y)
        assert np.array_equal(oarlock.logical_xor(x, y), np.logical_xor(x, y))
        assert np.array_equal(oarlock.where(*np.broadcast_arrays(x > y, x, y)), np.maximum(x, y))


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_views_that_are_read_where_they_lie(dtype, path):
    x = drawn((6, 40, 700), dtype)
    views = [x[:, :, 3:], x[:, ::2, :5], x[::-1], x[:, :, :1], x[:, :1, ::2], x[:1, :, 9:]]
    for view in [*views, *(np.broadcast_to(each[:, :1], each.shape) for each in views)]:
        other = drawn(view.shape, dtype, 1)
        assert np.array_equal(oarlock.less_than(view, other), view < other)
        assert np.array_equal(oarlock.logical_not(view), view == 0)
    other = drawn((6, 1, 700), dtype, 1)
    assert np.array_equal(oarlock.less_than(x.T, other.T), (x < other).T)


@pytest.mark.parametrize("dtype", DTYPES)
def test_searches_along_any_axes(dtype, path):
    x = drawn((3, 1100, 7), dtype)
    for tensor in (x, x.transpose(0, 2, 1), x.transpose(2, 0, 1), x.T.copy(), x[::-1, ::2].T):
        for axis in (None, 0, 1, 2):
            assert np.array_equal(oarlock.argmax(tensor, axis), tensor.argmax(axis))
            assert np.array_equal(oarlock.argmin(tensor, axis), tensor.argmin(axis))
        for axes in [(0,), (1,), (2,), (0, 2), (0, 1, 2)]:
            for op in ("max", "min", "any", "all"):
                assert np.array_equal(getattr(oarlock, op)(tensor, axes), getattr(tensor, op)(axes))


@pytest.mark.parametrize("dtype", DTYPES)
def test_sorts_are_stable_for_any_k(dtype, path):
    x = drawn((5, 3000), dtype)
    x[1], x[2] = np.sort(x[1]), np.sort(x[2])[::-1]
    rising = np.argsort(x, kind="stable")
    falling = 2999 - np.argsort(x[:, ::-1], kind="stable")[:, ::-1]
    assert np.array_equal(oarlock.argsort(x)[1], rising)
    for k in (1, 2, 9, 100, 1467, 1469, 2999):
        for largest, order in [(False, rising), (True, falling)]:
            values, places = oarlock.topk(x.T, k, 0, largest)
            assert np.array_equal(places.T, order[:, :k])
            assert values.T.tobytes() == np.take_along_axis(x, order[:, :k], 1).tobytes()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize("size", [40, 300, 700])
def test_nans_and_zeros_of_either_sign_in_rows_of_one_sign(dtype, size, path):
    """Long rows are searched by the extremes of their bits, which each of these could mislead."""
    rng = np.random.default_rng(0)
    odd = [np.nan, -np.nan, 0.0, -0.0, np.inf, -np.inf]
    x = rng.integers(1, 9, (2, 36, size)) * np.array([1.0, -1.0])[:, None, None]
    for row, pair in enumerate(product(odd, odd)):
        x[:, row, rng.choice(size, 2, replace=False)] = pair
    x = x.astype(dtype_named(dtype))
    for op in ("argmax", "argmin", "max", "min"):
        found, expected = (getattr(each, op)(x, 2) for each in (oarlock, oarlock_reference))
        assert found.tobytes() == expected.tobytes(), op
    for largest in (True, False):
        found, expected = (each.topk(x, 3, 2, largest) for each in (oarlock, oarlock_reference))
        assert np.array_equal(found[1], expected[1])


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_few_of_each_short_row(dtype, path):
    for size in (1, 8, 17, 31, 32, 33, 63, 64, 65, 130, 256):
        x = drawn((40, size), dtype)
        x[0] = x[0, 0]
        rising = np.argsort(x, kind="stable")
        for k in (k for k in (1, 2, 8, 9, 17) if k <= size):
            assert np.array_equal(oarlock.topk(x, k, 1, False)[1], rising[:, :k])


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
@pytest.mark.parametrize("shape", [(5000,), (70, 65), (9, 40, 1, 13)], ids=str)
def test_masks_of_any_density(share, shape, path):
    mask = np.random.default_rng(0).random(shape) < share
    assert np.array_equal(oarlock.nonzero(mask), np.argwhere(mask))
    for dtype in ("int8", "float16", "float32", "int64", "complex128"):
        x = np.arange(mask.size).astype(dtype).reshape(shape)
        assert np.array_equal(oarlock.masked_select(x, mask), x[mask])


def test_a_bool_may_hold_any_byte():
    odd, plain = np.array([2, 0, 255, 1], np.uint8).view(bool), np.array([1, 0, 1, 1], bool)
    assert oarlock.equal(odd, plain).all()
    for result in [
        oarlock.bitwise_and(odd, plain),
        oarlock.cast(odd, "uint8"),
        oarlock.max(odd[:, None], 1),
    ]:
        assert result.tobytes() == plain.tobytes()


def test_where_moves_items_of_any_size():
    for width in (3, 5000):
        x, y = np.array(["a", "b" * width]), np.array(["c" * width, "d"])
        assert oarlock.where([True, False], x, y).tolist() == ["a", "d"]
        assert oarlock.where_grad([True, False], x, y, x)[1].tolist() == ["", "b" * width]


COUNT = 2**16


def nonzero(indices):
    places = oarlock.nonzero(indices)[:, 0]
    return (places % EVERY == 0).all() and (np.diff(places) > 0).all()


def masked_select(indices):
    mask = indices.view(bool)
    picked = oarlock.masked_select(np.arange(mask.size, dtype="int32"), mask)
    return (picked // 8 % EVERY == 0).all() and (np.diff(picked) > 0).all()


def one_hot(indices):
    return (oarlock.one_hot(indices, 2).sum(1) == 1).all()


def argmax(indices):
    return 0 <= oarlock.argmax(indices) < COUNT


def topk(indices):
    places = oarlock.topk(indices, 100)[1]
    return len({*places}) == 100 and places.min() >= 0 and places.max() < COUNT


def topk_of_short_rows(indices):
    places = oarlock.topk(indices.reshape(-1, 128), 2)[1]
    return (places[:, 0] != places[:, 1]).all() and places.min() >= 0 and places.max() < 128


@pytest.mark.parametrize(
    "is_sound", [nonzero, masked_select, one_hot, argmax, topk, topk_of_short_rows]
)
def test_input_that_is_rewritten_in_mid_call_overruns_nothing(is_sound, path):
    race(is_sound, COUNT)
