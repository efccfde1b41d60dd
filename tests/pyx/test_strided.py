"""The strided copy, through the operators that stand on it, against NumPy."""

import itertools
from functools import partial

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


def random_items(shape, itemsize, offset=0):
    """A packed array that ends where its buffer does, so that a sanitizer sees a load too far."""
    buffer = np.random.default_rng(shape).bytes(offset + np.prod(shape) * itemsize)
    return np.ndarray(shape, f"V{itemsize}", np.frombuffer(buffer, "uint8").copy(), offset)


def assert_fills_only_out(call, expected, offset):
    """Into `out` at this distance from a cache line, and then as a new result."""
    room = np.full(expected.nbytes + 256, 0xA5, "uint8")
    start = 64 + -room.ctypes.data % 64 + offset
    assert_same(call(out=np.ndarray(expected.shape, expected.dtype, room, start)), expected)
    assert {*room[:start], *room[start + expected.nbytes :]} == {0xA5}
    assert_same(call(), expected)


@pytest.mark.parametrize("itemsize", [1, 2, 4, 8])
def test_transposes_around_the_edges_of_tiles_and_blocks(itemsize, path):
    lengths = {1, 2, 3, 63, 64, 65, 130}
    lengths |= {size // itemsize + more for size in (16, 32, 256, 512) for more in (-1, 0, 1)}
    a_page_apart = [(4096 // itemsize + more, 70) for more in (-1, 0, 1)]
    for rows, columns in [*itertools.product(lengths, repeat=2), *a_page_apart]:
        x = random_items((2, rows, columns), itemsize, offset=columns % 2)
        x = x[:, ::-1] if (rows + columns) % 3 == 0 else x
        offset = [0, 0, 1, 8, 60][(rows + columns) % 5]
        assert_fills_only_out(partial(oarlock.transpose, x, [0, 2, 1]), x.swapaxes(1, 2), offset)


@pytest.mark.parametrize("itemsize", [1, 2, 3, 4, 8])
@pytest.mark.parametrize("channels", [2, 3, 4, 5, 8, 16])
def test_few_channels_go_first_and_last(channels, itemsize, path):
    for pixels in (33, 1024, 1031, 4200):
        for shape in [(pixels, channels), (channels, pixels)]:
            x = random_items(shape, itemsize)
            for view in (x, x[::-1], x[:, ::-1]):
                assert_fills_only_out(partial(oarlock.transpose, view, [1, 0]), view.T, pixels % 7)


@pytest.mark.parametrize("itemsize", [1, 2, 3, 4, 8])
@pytest.mark.parametrize("step", [-17, -3, -2, -1, 2, 3, 4, 7, 16])
def test_stepped_rows(step, itemsize, path):
    for shape in [(1, 2048), (1, 4133), (17, 128), (16, 135), (1100, 2), (700, 3)]:
        x = random_items((shape[0], (shape[1] - 1) * abs(step) + 1), itemsize)[:, ::step]
        assert_fills_only_out(partial(oarlock.transpose, x, [0, 1]), x, shape[1] % 3)


@pytest.mark.parametrize("itemsize", [1, 2, 4, 8])
@pytest.mark.parametrize("widths", [(1, 1), (3, 1), (1, 2, 1), (2, 5), (1,) * 4, (1,) * 5, (9, 7)])
def test_thin_pieces_are_joined_and_cut(widths, itemsize, path):
    for rows in (1024, 1037):
        xs = [random_items((rows, width + i), itemsize)[:, i:] for i, width in enumerate(widths)]
        whole = np.concatenate(xs, 1)
        assert_fills_only_out(partial(oarlock.concat, xs, 1), whole, rows % 2)
        for piece, x in zip(oarlock.split(whole, widths, 1), xs, strict=True):
            assert_same(piece, x)


@pytest.mark.parametrize("size", [9, 15, 17, 31, 64, 65, 128, 129, 255, 256, 1028, 8192, 8193])
def test_runs_of_each_class_of_size(size, path):
    x = random_items((40, size + 70), 1)
    for offset in (0, 1, 4):
        call = partial(oarlock.slice, x, [1], [70], [size + 70])
        assert_fills_only_out(call, x[:, 70:], offset)


def test_a_large_box_is_set_in_one_pass(path):
    chance = np.random.default_rng(5)
    for _ in range(60):
        shape, dtype = random_shape(chance), np.dtype("V2")
        x = random_view(chance, shape, dtype)
        starts, ends = chance.integers(shape // 4 + 1), shape - chance.integers(shape // 4 + 1)
        value = random_view(chance, ends - starts, dtype)
        expected = x.copy()
        expected[tuple(map(slice, starts, ends))] = value
        call = partial(oarlock.set_value, x, value, range(x.ndim), starts, ends, [1] * x.ndim)
        assert_fills_only_out(call, expected, 0)
