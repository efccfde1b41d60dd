"""The strided copy, through the operators that stand on it, against NumPy."""

import numpy as np
import pytest

import oarlock

LENGTHS = [1, 1, 2, 3, 4, 7, 8, 9, 33, 70, 150]


def random_view(chance, shape, dtype):
    """Random bytes, with the axes permuted, stepped, reversed or broadcast, at any address."""
    steps = chance.choice([1, 1, 1, 1, -1, 2, -3, 0], len(shape))
    order = chance.permutation(len(shape)) if chance.random() < 0.5 else np.arange(len(shape))
    held = np.maximum(np.abs(steps) * shape, 1)[order]
    offset = chance.integers(2)
    buffer = chance.bytes(offset + held.prod() * dtype.itemsize)
    base = np.ndarray(held, dtype, buffer, offset).transpose(np.argsort(order))
    return np.broadcast_to(base[tuple(slice(None, None, step or 1) for step in steps)], shape)


def random_shape(chance):
    while True:
        shape = chance.choice(LENGTHS, chance.integers(1, 6))
        if shape.prod() < 12_000:
            return shape


def assert_same(result, expected):
    assert (result.shape, result.tobytes()) == (expected.shape, expected.tobytes())


@pytest.mark.parametrize("itemsize", [1, 2, 3, 4, 8, 16, 72])
def test_views_of_any_strides(itemsize, path):
    chance, dtype = np.random.default_rng(itemsize), np.dtype(f"V{itemsize}")
    for _ in range(60):
        shape = random_shape(chance)
        whole, axis = random_view(chance, shape, dtype), chance.integers(len(shape))
        pieces = np.split(whole, np.sort(chance.integers(0, shape[axis] + 1, 3)), axis)
        xs = [random_view(chance, piece.shape, dtype) for piece in pieces]
        assert_same(oarlock.concat(xs, axis), np.concatenate(xs, axis))
        for result, piece in zip(oarlock.concat_grad(xs, whole, axis), pieces, strict=True):
            assert_same(result, piece)
        x = random_view(chance, np.where(chance.random(len(shape)) < 0.4, 1, shape), dtype)
        assert_same(oarlock.expand_v2(x, shape), np.broadcast_to(x, shape))


@pytest.mark.parametrize("dtype", ["int16", "int32", "int64"])
@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_columns_are_joined_and_parted(count, dtype, path):
    matrix = np.arange(1001 * count, dtype=dtype).reshape(-1, count)
    columns = [column.copy() for column in np.hsplit(matrix, count)]
    assert_same(oarlock.concat(columns, 1), matrix)
    for no_grad in ([], [0], [1], [count - 1]):
        pieces = oarlock.concat_grad([0 * columns[0]] * count, matrix, 1, no_grad)
        assert [i for i, piece in enumerate(pieces) if piece is None] == no_grad
        for i in {*range(count)} - {*no_grad}:
            assert_same(pieces[i], columns[i])


@pytest.mark.parametrize("axis", range(4))
def test_channels_last_and_one_tensor_twice(axis, path):
    x, y = np.arange(2 * 3 * 9 * 10 * 70, dtype="float32").reshape(2, 3, 9, 10, 70)
    x, y = x.transpose(0, 3, 1, 2), y.transpose(0, 3, 1, 2)
    for xs in ([x, y], [x, x], [x, y.copy(), x]):
        assert_same(oarlock.concat(xs, axis), np.concatenate(xs, axis))


@pytest.mark.parametrize(
    ("count", "shape", "axis"),
    [(3073, (40, 3), 0), (3073, (40, 3), 1), (65537, (1,), 0), (65537, (70, 1), 1)],
)
def test_many_inputs(count, shape, axis, path):
    xs = [*np.arange(count * np.prod(shape), dtype="int32").reshape(count, *shape)]
    joined = np.concatenate(xs, axis)
    assert_same(oarlock.concat(xs, axis, out=np.zeros_like(joined)), joined)
    pieces = oarlock.concat_grad([0 * xs[0]] * count, joined, axis)
    assert_same(np.array(pieces), np.array(xs))
