"""Results beyond 2**31 elements, right to the last one. Run with `pytest -n0 -m large`.

Where items must have 4 or 8 bytes, the arrays lie on disk, under pytest's `--basetemp`.
test_shapes.py and test_rows.py have more of the thick loops.
"""

import numpy as np
import pytest

import oarlock
import oarlock_reference

pytestmark = pytest.mark.large
PAST = 2**31 + 2**16
PERIOD = 251  # a prime, so that an offset which wraps at a power of two finds another value


def rows_equal(result, row):
    return all((block == row).all() for block in np.array_split(result, 64))


def blocks_of(array, period):
    """The flat array in blocks, each with as much of the endlessly repeated `period`."""
    flat, repeated = array.reshape(-1), np.tile(np.ravel(period), 2**22 // np.size(period) + 1)
    for start in range(0, flat.size, repeated.size):
        yield flat[start : start + repeated.size], repeated[: flat.size - start]


def filled(array, period=range(PERIOD)):
    for block, values in blocks_of(array, np.array(period, array.dtype)):
        block[...] = values
    return array


def repeats(array, period):
    return all(np.array_equal(*pair) for pair in blocks_of(array, period))


def same(result, expected):
    """In blocks, to take little memory. Along the first long axis, so that a file is read once."""
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    axis = np.argmax(np.minimum(result.shape, 256))
    blocks = (np.array_split(each, 256, axis) for each in (result, expected))
    return all(map(np.array_equal, *blocks))


@pytest.fixture
def on_disk(tmp_path):
    """Arrays of 8 to 17 GB, which need not fit in memory."""
    yield lambda name, dtype, shape: np.memmap(tmp_path / name, dtype, "w+", shape=shape)
    for file in tmp_path.iterdir():
        file.unlink()


def pieces_of(x, size):
    return [x[:, :size], x[:, size:]]


def with_even_columns_swapped(x):
    value = x[:, 2::-2].copy()
    result = oarlock.set_value(x, value, [1], [0], [4], [2])
    x[:, ::2] = value
    return result, x


ROWS, THICK, THIN = PAST // 2**16, (PAST // 2**16, 2**16 + 3), (PAST // 4, 4)
# The shape of x, and what makes of it our result and the right one.
BYTE_COPIES = {
    "flatten": (THICK, lambda x: (oarlock.flatten(x), x.ravel())),
    "squeeze": ((PAST, 1), lambda x: (oarlock.squeeze(x), x[:, 0])),
    "unsqueeze": (THIN, lambda x: (oarlock.unsqueeze(x, [1]), x[:, None])),
    "transpose, matrix": (THICK, lambda x: (oarlock.transpose(x, [1, 0]), x.T)),
    "transpose, to planes": ((PAST // 3, 3), lambda x: (oarlock.transpose(x, [1, 0]), x.T)),
    "transpose, from planes": ((4, PAST // 4), lambda x: (oarlock.transpose(x, [1, 0]), x.T)),
    "transpose, runs": (
        (ROWS, 2**10, 64),
        lambda x: (oarlock.transpose(x, [1, 0, 2]), x.swapaxes(0, 1)),
    ),
    "slice, thin": ((PAST // 3, 4), lambda x: (oarlock.slice(x, [1], [1], [4]), x[:, 1:])),
    "strided_slice, stepped": (
        (ROWS, 2**17),
        lambda x: (oarlock.strided_slice(x, [1], [1], [2**17], [2]), x[:, 1::2]),
    ),
    "set_value, thin": (THIN, with_even_columns_swapped),
    "stack, thin": ((4, PAST // 4), lambda x: (oarlock.stack([*x], 1), x.T)),
    "split, thin": ((PAST // 2, 3), lambda x: (oarlock.split(x, [1, 2], 1)[1], x[:, 1:])),
    "concat, thin": (THIN, lambda x: (oarlock.concat([*map(np.copy, pieces_of(x, 1))], 1), x)),
    "concat_grad, thin": (
        (PAST // 2, 3),
        lambda x: (oarlock.concat_grad(pieces_of(x, 1), x, 1)[1], x[:, 1:]),
    ),
    "concat_grad, thick": (
        THICK,
        lambda x: (oarlock.concat_grad(pieces_of(x, 3), x, 1)[1], x[:, 3:]),
    ),
    "expand_v2, thin": (
        (PAST // 4, 1),
        lambda x: (oarlock.expand_v2(x, [-1, 4]), np.broadcast_to(x, THIN)),
    ),
    "tile, thin": ((PAST // 4, 2), lambda x: (oarlock.tile(x, [1, 2]), np.hstack([x, x]))),
    "roll, thin": (THIN, lambda x: (oarlock.roll(x, [1], [1]), np.roll(x, 1, 1))),
    "gather, columns": (THIN, lambda x: (oarlock.gather(x, [3, 2, 1, 0], 1), x[:, ::-1])),
}


@pytest.mark.parametrize("name", BYTE_COPIES)
def test_copies_of_bytes(name):
    shape, compute = BYTE_COPIES[name]
    result, expected = compute(filled(np.empty(shape, "uint8")))
    assert result.size >= PAST
    assert same(result, expected)


@pytest.mark.parametrize(
    "take",
    [
        oarlock.gather,
        oarlock.index_select,
        lambda x, index: oarlock.gather_nd(x, index[:, None]),
        lambda x, index: oarlock.embedding(index, x),
    ],
)
def test_thin_rows_by_index(take):
    table = np.random.default_rng(0).integers(0, 256, (PERIOD, 4), "uint8")
    result = take(table, filled(np.empty(PAST // 4, "int32")))
    assert result.shape == THIN
    assert repeats(result, table)


@pytest.mark.parametrize("width", [1, 2**10])
def test_sequence_pad_and_unpad(width):
    count = PAST // (63 * width) + 1
    rows = filled(np.empty((count * 63, width), "uint8"))
    padded, length = oarlock.sequence_pad((rows, [np.arange(count + 1) * 63]), np.uint8([255]), 64)
    assert same(padded[:, :63], rows.reshape(count, 63, width))
    assert rows_equal(padded[:, 63], 255)
    assert same(oarlock.sequence_unpad(padded, length).data, rows)


def test_sequence_erase(on_disk):
    periods = PAST // (PERIOD - 1) + 1
    ids = filled(on_disk("ids", "int32", (periods * PERIOD, 1)))
    out = on_disk("out", "int32", (periods * (PERIOD - 1), 1))
    kept, (offsets,) = oarlock.sequence_erase((ids, [[0, PERIOD, len(ids)]]), [0], out=out)
    assert [*offsets] == [0, PERIOD - 1, len(out)]
    assert repeats(kept, np.arange(1, PERIOD))


@pytest.mark.parametrize(
    ("width", "pool_type", "fold"), [(16, "SUM", np.add), (2**16, "MAX", np.maximum)]
)
def test_sequence_pool(width, pool_type, fold, on_disk):
    """Each sequence has one row, but the last has two."""
    count = PAST // width
    rows = filled(on_disk("rows", "float32", (count + 1, width)))
    offsets = np.append(np.arange(count), count + 1)
    out = on_disk("out", "float32", (count, width))
    result = oarlock.sequence_pool((rows, [offsets]), pool_type, out=out)
    assert same(result[:-1], rows[:-2])
    assert same(result[-1], fold(rows[-2], rows[-1]))


def test_hash(on_disk):
    x = filled(np.empty((PAST // 4, 1), "int32"))
    result = oarlock.hash(x, 4, 100_000, out=on_disk("out", "int32", (len(x), 4, 1)))
    assert repeats(result, oarlock_reference.hash(x[:PERIOD], 4, 100_000))


def test_expand_v2():
    row = np.arange(2**16).astype("uint8")
    assert rows_equal(oarlock.expand_v2(row, [PAST // 2**16, -1]), row)
    assert rows_equal(oarlock.expand_v2(np.uint8([[3], [5]]), [2, PAST]).T, [3, 5])


def test_concat_and_its_gradient():
    left, right = np.full((PAST // 4, 3), 1, "uint8"), np.full((PAST // 4, 1), 2, "uint8")
    joined = oarlock.concat([left, right], 1)
    assert rows_equal(joined.view("<u4"), 0x02010101)
    left[...] = right[...] = 0
    pieces = oarlock.concat_grad([left, right], joined, 1)
    assert [rows_equal(piece, value) for piece, value in zip(pieces, (1, 2))] == [True, True]


def test_concat_of_rows_that_start_past_2_to_the_31():
    rows, columns = 65537, 16384
    marks = (np.arange(rows) % 127).astype("int8")[:, None]
    left = marks + (np.arange(columns) % 251).astype("int8")
    right = ~left
    joined = oarlock.concat([left, right], 1)
    assert joined.shape == (rows, 2 * columns)
    for block, *halves in zip(*(np.array_split(each, 64) for each in (joined, left, right))):
        assert np.array_equal(block, np.hstack(halves))


def test_sequence_enumerate():
    rows, window = PAST // 2**10, 2**10
    ids = np.arange(1, rows + 1, dtype="int32")
    result = oarlock.sequence_enumerate((ids[:, None], [[0, rows]]), window).data
    expected = np.lib.stride_tricks.sliding_window_view(np.pad(ids, (0, window - 1)), window)
    assert all(map(np.array_equal, np.array_split(result, 64), np.array_split(expected, 64)))


def test_sequence_enumerate_of_pairs(on_disk):
    ids = filled(np.empty((PAST // 2, 1), "int32"))
    out = on_disk("out", "int32", (len(ids), 2))
    result = oarlock.sequence_enumerate((ids, [[0, len(ids)]]), 2, -1, out=out).data
    assert repeats(result[:-1], np.hstack([ids[:PERIOD], ids[1 : PERIOD + 1]]))
    assert result[-1].tolist() == [ids[-1, 0], -1]


@pytest.mark.parametrize("with_end", [False, True])
def test_gather_trees_whose_two_beams_swap_at_every_step(with_end, on_disk):
    shape = (ROWS, 2**15, 2)
    ids = filled(on_disk("ids", "int32", shape))
    parents, out = (
        filled(on_disk("parents", "int32", shape), [1, 0]),
        on_disk("out", "int32", shape),
    )
    if with_end:  # and the first batch is empty
        lengths = np.append(0, np.full(shape[1] - 1, ROWS))
        result = oarlock.gather_tree_with_end(ids, parents, lengths, -1, out=out)
        ids[:, 0] = -1
    else:
        result = oarlock.gather_tree(ids, parents, out=out)
    assert same(result[::-2], ids[::-2])
    assert same(result[-2::-2], ids[-2::-2, :, ::-1])


def test_gather_tree(on_disk):
    shape = (PAST // 2**16, 2**15, 2)
    parents = np.zeros(shape, "int32")  # untouched pages take no memory
    ids = np.zeros(shape, "int32")
    ids[0], ids[-2], ids[-1], parents[-1] = [1, 2], [3, 4], [5, 6], [1, 0]
    result = oarlock.gather_tree(ids, parents, out=on_disk("out", "int32", shape))
    assert rows_equal(result[1:-2], 0)
    assert (result[[0, -2, -1]] == np.array([[1, 1], [4, 3], [5, 6]])[:, None]).all()


def test_assign_pos_and_number_count(on_disk):
    gate = np.zeros(PAST, "int64")
    gate[0] = 1
    assert oarlock.number_count(gate, 2).tolist() == [PAST - 1, 1]
    result = oarlock.assign_pos(gate, [PAST - 1, PAST], PAST, out=on_disk("out", "int64", PAST))
    for start in range(0, PAST, 2**24):
        block = result[start : start + 2**24]
        assert np.array_equal(block, PAST - 1 - np.arange(start, start + len(block)))


def test_number_count_of_as_many_experts(on_disk):
    experts = np.arange(PAST - 1, 0, -(2**16 + 1))
    counts = np.arange(len(experts)) % PERIOD + 1
    out = filled(on_disk("out", "int64", PAST), [-1])
    result = oarlock.number_count(experts.repeat(counts), PAST, out=out)
    assert same(result[experts], counts)
    assert np.count_nonzero(result) == len(experts)


@pytest.mark.parametrize("experts", [16, 2**16])
def test_limit_by_capacity(experts, on_disk):
    """Each expert has room for all but one of what it is asked."""
    shape = PAST // experts, experts
    counts = filled(on_disk("counts", "int64", shape), range(1, PERIOD + 1))
    out = on_disk("out", "int64", shape)
    result = oarlock.limit_by_capacity(counts, counts.sum(0) - 1, len(counts), out=out)
    counts[-1] -= 1
    assert same(result, counts)


def test_prune_gate_by_capacity(on_disk):
    """Each expert's last slot is one too many."""
    quota = PAST // PERIOD + 1
    gate = filled(on_disk("gate", "int64", (quota + 1) * PERIOD))
    out = on_disk("out", "int64", gate.shape)
    result = oarlock.prune_gate_by_capacity(gate, np.full(PERIOD, quota), PERIOD, 1, out=out)
    gate[-PERIOD:] = -1
    assert same(result, gate)


def test_random_routing(on_disk):
    shape = PAST // 2, 2
    gate = filled(on_disk("gate", "int64", shape))
    value, prob = np.zeros(shape, "float16"), filled(np.empty(len(gate), "float16"), [0, 0, 1])
    result = oarlock.random_routing(gate, value, prob, out=on_disk("out", "int64", shape))
    gate[2::3, 1] = -1
    assert same(result, gate)


@pytest.mark.parametrize("axis", [0, 1])
def test_expand_v2_grad_to_as_many_items(axis, on_disk):
    x = np.zeros((PAST, 1) if axis else (1, PAST), "int32")
    grad = filled(on_disk("grad", "int32", (PAST, 2) if axis else (2, PAST)))
    result = oarlock.expand_v2_grad(x, grad, out=on_disk("out", "int32", x.shape))
    assert repeats(result, grad[:PERIOD, :PERIOD].sum(axis))


def test_expand_v2_grad():
    grad = np.zeros((2, PAST // 2), "int32")
    grad[0, 0], grad[1, 0], grad[1, -1] = 1, 2, 4
    assert oarlock.expand_v2_grad(np.zeros((2, 1), "int32"), grad).tolist() == [[1], [6]]
