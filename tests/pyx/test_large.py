"""Results beyond 2**31 elements, right to the last one. Run with `pytest -m large`."""

import numpy as np
import pytest

import oarlock

pytestmark = pytest.mark.large
PAST = 2**31 + 2**16


def rows_equal(result, row):
    return all((block == row).all() for block in np.array_split(result, 64))


@pytest.fixture
def on_disk(tmp_path):
    """Arrays of 8 to 17 GB, which need not fit in memory."""
    yield lambda name, dtype, shape: np.memmap(tmp_path / name, dtype, "w+", shape=shape)
    for file in tmp_path.iterdir():
        file.unlink()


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


def test_expand_v2_grad():
    grad = np.zeros((2, PAST // 2), "int32")
    grad[0, 0], grad[1, 0], grad[1, -1] = 1, 2, 4
    assert oarlock.expand_v2_grad(np.zeros((2, 1), "int32"), grad).tolist() == [[1], [6]]
