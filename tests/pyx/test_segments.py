"""The sequence kernels and gather_tree_with_end on every tuned path, against the reference."""

import ml_dtypes
import numpy as np
import pytest
import xxhash

import oarlock
import oarlock_reference

POOL_TYPES = ["SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST"]


def as_bytes(value):
    if isinstance(value, tuple):
        return [*map(as_bytes, value)]
    return value.dtype, value.shape, value.tobytes()


def check(op, *args):
    ours, theirs = (getattr(module, op)(*args) for module in (oarlock, oarlock_reference))
    assert as_bytes(ours) == as_bytes(theirs)
    return ours


def offsets_of(lengths):
    return np.append(0, np.cumsum(lengths))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_hash_is_xxh64(dtype, path):
    rng, limits = np.random.default_rng(0), np.iinfo(dtype)
    for width in [*range(20), 67]:
        rows = rng.integers(limits.min, limits.max, (75 if width < 7 else 6, width), dtype)
        digests = [[xxhash.xxh64_intdigest(row.tobytes(), h) for h in range(3)] for row in rows]
        for modulus in (1, 2, 3, 100_000, 2**31 - 1, limits.max // 2 + 2, limits.max):
            expected = [[[digest % modulus] for digest in row] for row in digests]
            assert oarlock.hash(rows, 3, modulus).tolist() == expected


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize(
    "tokens",
    [[], [3], [5, -2, 5, 0], range(-4, 9), [2, 2**18 + 1], [7, 2**31 - 1, 1, -(2**31), 1, -3]],
)
def test_erase_with_a_table_and_with_a_search(tokens, dtype, path):
    rng = np.random.default_rng(0)
    values = np.array([*range(-4, 9), 2**18 + 1, 2**31 - 1, -(2**31), 2**32 + 3, -(2**63)])
    for lengths in ([0], [63], [64, 0], [0, 64, 1], [128, 0, 64], rng.integers(0, 9, 90)):
        ids = rng.choice(values, (sum(lengths), 1)).astype(dtype)
        check("sequence_erase", (ids, [[0, 7], offsets_of(lengths)]), tokens)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("pool_type", POOL_TYPES)
def test_pool_in_strips_of_every_width_and_in_several_blocks(pool_type, dtype, path):
    rng = np.random.default_rng(0)
    for width, lengths in [(1, [5, 0, 1, 3]), (63, [0, 1, 4, 2, 0]), (2048 // 4 + 7, [18, 0])]:
        rows = rng.normal(size=(sum(lengths), width)).astype(dtype)
        if pool_type == "MAX":
            rows = rng.choice([-1, -0.0, 0, np.nan, 2], rows.shape).astype(dtype)
        check("sequence_pool", (rows, [offsets_of(lengths)]), pool_type, 0.1)


@pytest.mark.parametrize("dtype", ["uint8", "S3", ml_dtypes.bfloat16, ">i4", "complex128"])
@pytest.mark.parametrize(("width", "steps"), [(1, -1), (3, 300), (300, 4)])
def test_pad_with_an_item_or_a_row_and_back(width, steps, dtype, path):
    lengths, values = [2, 0, 3, 1, 0, 3], np.arange(10 * width) % 100
    rows = values.reshape(10, width).astype(dtype)
    for pad in (rows[9], rows[9, -1:]):
        padded, length = oarlock.sequence_pad((rows[:9], [offsets_of(lengths)]), pad, steps)
        expected = np.broadcast_to(pad, (6, max(steps, 3), width)).astype(padded.dtype, order="C")
        expected[np.arange(max(steps, 3)) < np.c_[lengths]] = rows[:9]
        assert (as_bytes(padded), length.tolist()) == (as_bytes(expected), lengths)
    back = oarlock.sequence_unpad(padded, length)
    assert as_bytes(back) == as_bytes((rows[:9].astype(padded.dtype), (offsets_of(lengths),)))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("width", [1, 2, 5, 8, 17])
def test_beams_that_end(width, dtype, path):
    rng = np.random.default_rng(0)
    lengths, shape = np.array([0, 14, 1, 2, 9, 13, 2**40, 5]), (14, 8, width)
    for vocabulary in (2, 20, 1000):
        ids, parents = (
            rng.integers(0, vocabulary, shape, dtype),
            rng.integers(0, width, shape, dtype),
        )
        parents[np.arange(14)[:, None] >= lengths] = parents[0] = -7  # never followed
        check("gather_tree_with_end", ids, parents, lengths, 1)
    parents[8, 4], parents[13, 5:7] = width, -1
    with pytest.raises(oarlock.InvalidArgumentError, match=r"parents\[8, 4, 0\].*parent_in_range"):
        oarlock.gather_tree_with_end(ids, parents, lengths, 1)
