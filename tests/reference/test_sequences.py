"""What the tables cannot hold of the sequence operators: XXH64 at every size, and exact pools."""

import numpy as np
import pytest
import xxhash

from oarlock_conformance.run.freedoms import is_allowed
from oarlock_reference import OperatorError, sequence_erase, sequence_pool
from oarlock_reference.ops.hash import xxh64

NAN, INF = np.nan, np.inf


def column(items, dtype="float32"):
    return np.array(items, dtype).reshape(-1, 1), [[0, len(items)]]


def is_accepted(x, pool_type, result):
    expected = sequence_pool(x, pool_type)
    actual = np.array(result, expected.dtype).reshape(expected.shape)
    return is_allowed("sequence_pool", {"x": x, "pool_type": pool_type}, expected, actual)


@pytest.mark.parametrize("seed", [0, 1, 255, 2**31 - 2])
def test_xxh64_is_the_librarys(seed):
    noise = np.random.default_rng(seed).bytes(200)
    for message in (whole[:size] for whole in (noise, b"\xff" * 200) for size in range(0, 201, 4)):
        assert xxh64(message, seed) == xxhash.xxh64_intdigest(message, seed)


@pytest.mark.parametrize(
    ("pool_type", "items", "result"),
    [
        ("SUM", [1e8, 1, -1e8, 1], 1),
        ("SUM", [-0.0], -0.0),
        ("AVERAGE", [1e8, 1, -1e8, 1], 0.25),
        ("MAX", [NAN, 1], NAN),
        ("MAX", [1, NAN, 2], 2),
        ("MAX", [-0.0, 0.0], -0.0),
        ("MAX", [0.0, -0.0], 0.0),
    ],
)
def test_a_pool_goes_through_the_rows_in_order(pool_type, items, result):
    """These are the bits that Paddle gives on CPU."""
    assert sequence_pool(column(items), pool_type).tobytes() == np.float32(result).tobytes()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("pool_type", ["SUM", "AVERAGE", "SQRT"])
def test_any_order_and_width_of_a_sum_is_accepted_and_a_lost_row_is_not(pool_type, dtype):
    for count in (2, 3, 10, 100):
        rows = np.random.default_rng(count).uniform(-1, 3, (count, 20)).astype(dtype)
        rows[-1], x = 1, (rows, [[0, count]])
        divisor = rows.dtype.type({"SUM": 1, "AVERAGE": count, "SQRT": count**0.5}[pool_type])
        for result in [
            rows[::-1].cumsum(0)[-1] / divisor,
            np.asfortranarray(rows).sum(0) * (1 / divisor),
            np.sort(rows / divisor, 0).sum(0),
            rows.sum(0, np.longdouble) / divisor,
        ]:
            assert is_accepted(x, pool_type, result)
        assert not is_accepted(x, pool_type, rows[:-1].sum(0) / divisor)


@pytest.mark.parametrize(
    ("pool_type", "items", "accepted", "refused"),
    [
        ("SUM", [2**23, 2**23 - 1], [], [2**24, 2**24 - 2]),
        ("SUM", [2**24, 1, 1], [2**24 + 2], [2**24 + 6]),
        ("SUM", [1, -1], [-0.0], [1e-45, NAN, INF]),
        ("SUM", [3e38, 3e38, -3e38], [3e38], [-INF, NAN]),
        ("SUM", [3e38, -3e38, 3e38, -3e38], [INF, -INF, NAN], [3e38]),
        ("SUM", [INF, 1], [], [3e38, -INF, NAN]),
        ("SUM", [INF, -INF], [NAN, -NAN], [INF, -INF, 0]),
        ("SUM", [NAN, INF], [-NAN], [INF, 0]),
        ("SUM", [1e-40, 1e-40], [0], [1e-37]),
        ("AVERAGE", [0, 0], [-0.0], [1e-45]),
        ("AVERAGE", [1, 2], [1.5000001], [1.500001]),
        ("MAX", [NAN, 2, 1], [2, -NAN], [1, 3]),
        ("MAX", [2, NAN], [NAN], [INF]),
        ("MAX", [NAN], [-NAN], [-INF, 0]),
        ("MAX", [0.0, -0.0], [-0.0], [NAN]),
        ("MAX", [-0.0, -1], [], [0.0]),
        ("MAX", [1e-45, 1e-40, -1], [1e-45, 0.0], [-0.0, -1]),
        ("FIRST", [0.0, -0.0], [], [-0.0]),
        ("LAST", [NAN], [], [-NAN]),
    ],
)
def test_the_edges_of_a_pools_freedom(pool_type, items, accepted, refused):
    verdicts = [is_accepted(column(items), pool_type, result) for result in accepted + refused]
    assert verdicts == [True] * len(accepted) + [False] * len(refused)


def test_a_pad_has_no_freedom():
    assert not is_accepted((np.ones((2, 1), "float32"), [[0, 0, 2]]), "SUM", [-0.0, 2])


def test_out_may_overlap_neither_the_lod_nor_the_tokens():
    pair = np.array([0, 2])
    for lod, tokens in [([pair], [7]), ([[0, 2]], pair)]:
        with pytest.raises(OperatorError, match="overlaps"):
            sequence_erase(([[5], [6]], lod), tokens, out=pair.reshape(2, 1))
