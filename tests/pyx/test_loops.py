"""Sizes on both sides of every threshold inside the loops, against NumPy."""

import itertools

import numpy as np
import pytest

import oarlock
import oarlock_reference

SIZES = [*range(1, 70), 127, 128, 129, 255, 256, 257, *range(510, 580, 7), 16383, 16385, 40001]


def noise(*shape, dtype="uint8", high=250):
    return np.random.default_rng(shape).integers(1, high, shape).astype(dtype)


def test_every_length_of_run(path):
    for size, rows in itertools.product(SIZES, (1, 41)):
        x, y = noise(rows, 1, size), noise(rows, 1, 3)
        joined = np.concatenate([x, y, x], 2)
        assert np.array_equal(oarlock.expand_v2(x, [rows, 3, size]), x.repeat(3, 1))
        assert np.array_equal(oarlock.concat([x, y, x], 2), joined)
        pieces = oarlock.concat_grad([0 * x, 0 * y, 0 * x], joined, 2)
        assert [piece.tobytes() for piece in pieces] == [x.tobytes(), y.tobytes(), x.tobytes()]


@pytest.mark.parametrize("offset", [0, 1, 4, 8, 12])
def test_long_runs_are_streamed_into_out_and_no_further(offset, path):
    def check(expected, function, *args):
        buffer = np.zeros(expected.nbytes + 80, "uint8")
        function(*args, out=np.ndarray(expected.shape, expected.dtype, buffer, offset))
        assert buffer.tobytes() == bytes(offset) + expected.tobytes() + bytes(80 - offset)

    for size in [1020, 1024, 1025, 1028, 1084, 16388, 131076]:
        x, y = noise(3, 1, size), noise(3, 1, 4)
        check(np.dstack([x, y]), oarlock.concat, [x, y], 2)
        for source in [x, x[..., :12], *(x[..., :itemsize] for itemsize in (1, 2, 4, 8))]:
            times = 3 if source is x else size
            check(source.repeat(times, 1), oarlock.expand_v2, source, [3, times, -1])


@pytest.mark.parametrize("itemsize", [1, 2, 3, 4, 8, 16, 256])
def test_every_number_of_repeats(itemsize, path):
    x = noise(3, 1, itemsize)
    for times in SIZES[:-2]:
        assert np.array_equal(oarlock.expand_v2(x, [3, times, itemsize]), x.repeat(times, 1))


def test_every_pattern_of_repeated_axes(path):
    large = [2, 3, 2, 5, 3]
    grad = noise(*large, dtype="int64")
    for repeats in itertools.product([False, True], repeat=5):
        x = noise(*np.where(repeats, 1, large), dtype="int64")
        summed = grad.sum(tuple(np.flatnonzero(repeats)), keepdims=True)
        assert np.array_equal(oarlock.expand_v2(x, large), np.broadcast_to(x, large))
        assert np.array_equal(oarlock.expand_v2_grad(x, grad), summed)


def test_random_routing_compares_every_float16_as_numpy_does(path):
    halves = np.arange(2**16, dtype="uint16").view("float16")
    for shift in (0, 1, 5, 1024, 11 * 1024, 2**15 + 1):
        values = np.stack([np.roll(halves, shift), halves], 1)
        with np.errstate(all="ignore"):
            dropped = halves + halves < values[:, 0]
        routed = oarlock.random_routing(np.ones(values.shape, "int64"), values, values[:, 0])
        assert np.array_equal(routed[:, 1] == -1, dropped)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("shape", [(40, 7, 1), (40, 7, 3), (60, 3, 9), (9, 700, 6), (99, 2, 17)])
def test_beams_that_merge(shape, dtype, path):
    ids, parents = noise(*shape, dtype=dtype), noise(*shape, dtype=dtype) % shape[2]
    parents[shape[0] // 2 :, 1] = np.arange(shape[2])  # one batch has finished, and merges late
    assert np.array_equal(
        oarlock.gather_tree(ids, parents), oarlock_reference.gather_tree(ids, parents)
    )


@pytest.mark.parametrize("lowest", [-1, 0])
@pytest.mark.parametrize("slots", [4095, 4096, 5003])
def test_long_gates_with_idle_experts_at_both_ends(slots, lowest, path):
    gate = np.random.default_rng(slots).choice([lowest or 1, 1, 2, 2, 2, 4], slots)
    counts = np.bincount(gate[gate >= 0], minlength=6)
    args = gate, counts.cumsum(), counts.sum()
    assert np.array_equal(oarlock.number_count(gate, 6), counts)
    assert np.array_equal(oarlock.assign_pos(*args), oarlock_reference.assign_pos(*args))
    for slot, (expert, rule) in itertools.product(
        [0, 9, -9, -1], [(6, "in_range"), (0, "counts"), (5, "counts")]
    ):
        faulty = gate.copy()
        faulty[slot] = expert
        with pytest.raises(oarlock.InvalidArgumentError, match=rule):
            oarlock.assign_pos(faulty, *args[1:])


@pytest.mark.parametrize("window", [2, 3, 4, 16, 130, 1024, 1025, 3000])
def test_windows_across_blocks(window, path):
    lengths = [0, 1500, 1, 0, 0, 7, 900, 2, 0]
    x = oarlock.LoDTensor.from_lengths(noise(sum(lengths), dtype="int64"), lengths)
    padded = [np.array(ids + [-5] * window) for ids in x.to_lists()]
    expected = [ids[i : i + window] for ids in padded for i in range(len(ids) - window)]
    assert np.array_equal(oarlock.sequence_enumerate(x, window, -5).data, expected)
    out = np.zeros_like(expected)  # which is streamed, on the far paths
    assert np.array_equal(oarlock.sequence_enumerate(x, window, -5, out=out).data, expected)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_beams_of_every_width_that_shares_a_vector(dtype, path):
    for width, batches in itertools.product(range(1, 10), [1, 2, 5, 16, 17, 37]):
        ids = noise(4, batches, width, dtype=dtype)
        parents = noise(4, batches, width, dtype=dtype, high=999) % width
        parents[0] = -1  # which no beam follows
        expected = oarlock_reference.gather_tree(ids, parents)
        assert np.array_equal(oarlock.gather_tree(ids, parents), expected)
        for bad in (-1, width, np.iinfo(dtype).min):
            parents[-1, -1, -1] = bad
            with pytest.raises(oarlock.OperatorError, match=rf"parents\[3, {batches - 1}, "):
                oarlock.gather_tree(ids, parents)


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
def test_transposes_of_several_megabytes(dtype, path):
    """Only these prefetch, and with AVX-512 take the widest tiles."""
    items = 4_500_000 // np.dtype(dtype).itemsize
    for batch, rows in [(1, 1001), (3, 96), (2, 67)]:
        x = np.resize(noise(100_003, dtype=dtype), (batch, rows, items // batch // rows))
        for each in (x, x.reshape(batch, -1, rows)):
            assert np.array_equal(oarlock.transpose(each, [0, 2, 1]), each.swapaxes(1, 2))


def same_bits(ours, expected):
    return [each.tobytes() for each in ours] == [each.tobytes() for each in expected]


@pytest.mark.parametrize("rare", [1.5, 0.0, -0.0, 1e-40, np.inf, -np.inf, np.nan])
def test_short_lines_of_floats_beside_one_that_needs_its_keys(rare, path):
    for size in [1, 2, 15, 16, 17, 32, 33, 48, 49, 64, 65, 97]:
        x = noise(35, size, dtype="float32", high=9) * np.float32([[1], [-1]] * 17 + [[1]])
        x[3], x[20, size // 2], x[21, -1], x[34, 0] = rare, rare, rare, rare
        for op in ["max", "min", "argmax", "argmin"]:
            ours, expected = (getattr(module, op)(x, 1) for module in (oarlock, oarlock_reference))
            assert same_bits([ours], [expected]), (op, size)
        for largest in (True, False):
            args = x[[0, 1, 3, 20, 21]], min(size, 3), 1, largest
            assert same_bits(oarlock.topk(*args), oarlock_reference.topk(*args)), size


@pytest.mark.parametrize("dtype", ["int32", "int64", "float16", "float32", "float64", "uint8"])
def test_many_columns_of_every_height(dtype, path):
    for rows in range(1, 10):
        x = (noise(rows, 4201, dtype="int64") - 99).astype(dtype)
        if x.dtype.kind == "f":
            x[rows // 2, ::7], x[-1, ::11] = np.nan, -np.nan
        np.testing.assert_array_equal(oarlock.max(x, 0), x.max(0))
        np.testing.assert_array_equal(oarlock.min(x, 0), x.min(0))


@pytest.mark.parametrize("shape", [(700,), (5, 64), (5, 65), (3, 200), (2, 3, 130), (90, 3)])
def test_places_in_full_and_partial_words(shape, path):
    for share in (1, 125, 249, 250):
        mask = noise(*shape) <= share
        assert np.array_equal(oarlock.nonzero(mask), np.argwhere(mask))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("tokens", [[], [3, 9, 200], [3, 2**30], [*range(1, 240)]])
def test_erasing_up_to_the_edge_of_a_word(tokens, dtype, path):
    for count in (0, 63, 64, 65, 128, 1024, 1100):
        ids = noise(count, dtype=dtype)
        x = oarlock.LoDTensor.from_lengths(ids, [count // 2, 0, count - count // 2, 0])
        expected = [[each for each in own if each not in tokens] for own in x.to_lists()]
        assert oarlock.sequence_erase(x, tokens).to_lists() == expected


@pytest.mark.parametrize("size", [32, 33, 60, 64, 65, 200, 256, 257])
def test_channel_shuffles(size, path):
    for groups, channels in [(2, 8), (3, 17), (7, 70)]:
        x = noise(2, groups, channels, size)
        assert np.array_equal(oarlock.transpose(x, [0, 2, 1, 3]), x.swapaxes(1, 2))
