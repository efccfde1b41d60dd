"""The operators that reshape, slice, join and repeat, against NumPy."""

import itertools
import tracemalloc

import numpy as np
import pytest

import oarlock
import oarlock_reference
from tests.pyx.test_strided import assert_same, random_shape, random_view

RECENT = oarlock.for_profile("paddle-3.3")  # whose bounds are Python's
LOW, HIGH = -(2**63), 2**63 - 1
RANK = 32 if np.__version__.startswith("1.") else 64


def reshape(chance, x):
    shape = chance.permutation([*x.shape, 1])
    return oarlock.reshape(x, [-1, *shape[1:]]), x.reshape(shape)


def flatten(chance, x):
    first, last = np.sort(chance.integers(x.ndim, size=2))
    shape = (*x.shape[:first], -1, *x.shape[last + 1 :])
    return oarlock.flatten(x, first, last - x.ndim), x.reshape(shape)


def squeeze(chance, x):
    axes = chance.integers(x.ndim, size=3)
    return oarlock.squeeze(x, axes), x.squeeze(tuple({a for a in axes if x.shape[a] == 1}))


def unsqueeze(chance, x):
    first, second = chance.integers(-x.ndim - 1, x.ndim + 1, 2)
    return oarlock.unsqueeze(x, [first, second]), np.expand_dims(np.expand_dims(x, first), second)


def transpose(chance, x):
    perm = chance.permutation(x.ndim)
    return oarlock.transpose(x, perm), x.transpose(perm)


def random_window(chance, x, choices):
    """Axes, starts, ends and steps, most of which select something, and NumPy's index for them."""
    axes = chance.permutation(x.ndim)[: chance.integers(x.ndim + 1)]
    starts, ends, steps, index = [], [], [], [np.s_[:]] * x.ndim
    for axis in axes:
        size, step = x.shape[axis], int(chance.choice(choices))
        low, high = np.sort(chance.integers(size, size=2)).tolist()
        start, end = (low - size, high + 1) if step > 0 else (high, low - size - 1)
        starts.append(start), ends.append(end), steps.append(step)
        index[axis] = np.s_[start:end:step]
    return axes, starts, ends, steps, tuple(index)


def slice(chance, x):
    axes, starts, ends, _, index = random_window(chance, x, [1])
    dropped = [axis for axis in axes if x[index].shape[axis] == 1]
    return oarlock.slice(x, axes, starts, ends, dropped), x[index].squeeze(tuple(dropped))


def strided_slice(chance, x):
    *window, index = random_window(chance, x, [1, -1, 2, -3, HIGH])
    return RECENT.strided_slice(x, *window), x[index]


def set_value(chance, x):
    *window, index = random_window(chance, x, [1, 1, -1, 2, -3])
    expected = x.copy()
    shape = np.where(chance.random(x.ndim) < 0.4, 1, x[index].shape)[chance.integers(x.ndim) :]
    expected[index] = value = random_view(chance, shape, x.dtype)
    return RECENT.set_value(x, value, *window), expected


def stack(chance, x):
    xs = [x, *(random_view(chance, x.shape, x.dtype) for _ in range(chance.integers(5)))]
    axis = chance.integers(-x.ndim - 1, x.ndim + 1)
    return oarlock.stack(xs, axis), np.stack(xs, axis)


def split(chance, x):
    axis, pick = chance.integers(x.ndim), chance.integers(4)
    cuts = np.sort(chance.integers(0, x.shape[axis] + 1, 3))
    sections = np.diff([0, *cuts, x.shape[axis]])
    return oarlock.split(x, sections, axis)[pick], np.split(x, cuts, axis)[pick]


def tile(chance, x):
    repeats = chance.choice([1, 1, 2, 3], chance.integers(x.ndim + 2))
    return oarlock.tile(x, repeats), np.tile(x, repeats)


def roll(chance, x):
    axes = chance.integers(-x.ndim, x.ndim, chance.integers(5))
    shifts = chance.integers(-200, 200, max(len(axes), 1))
    return oarlock.roll(x, shifts, axes), np.roll(x, tuple(shifts), tuple(axes) or None)


MOVES = [reshape, flatten, squeeze, unsqueeze, transpose, slice, strided_slice, set_value]
each_move = pytest.mark.parametrize("move", [*MOVES, stack, split, tile, roll])


@each_move
def test_views_of_any_strides_and_item_size(move, path):
    chance = np.random.default_rng(11)
    for itemsize in [1, 2, 3, 4, 8, 16, 72] * 8:
        x = random_view(chance, random_shape(chance), np.dtype(f"V{itemsize}"))
        assert_same(*move(chance, x))


@each_move
@pytest.mark.parametrize("dtype", [">i4", ">c16", [("a", ">i2"), ("b", "<i8")]], ids=str)
def test_swapped_items_come_out_native(move, dtype):
    chance, dtype = np.random.default_rng(12), np.dtype(dtype)
    for _ in range(5):
        result, expected = move(chance, random_view(chance, random_shape(chance), dtype))
        assert result.dtype == dtype.newbyteorder("=")
        assert_same(result, expected.astype(result.dtype))


def outcome(function, *arguments, **options):
    try:
        return function(*arguments, **options).tolist()
    except (oarlock.OperatorError, oarlock_reference.OperatorError) as error:
        return error.rule


@pytest.mark.parametrize("profile", ["original", "paddle-3.3"])
@pytest.mark.parametrize("size", [0, 1, 3])
def test_every_pair_of_bounds_is_read_as_the_reference_reads_it(size, profile):
    x, bounds = np.arange(size), [LOW, *range(-size - 2, size + 2), HIGH]
    for start, end in itertools.product(bounds, bounds):
        window = [0], [start], [end]
        calls = [("slice", x, *window), ("slice", x, *window, [0])]
        for step in (LOW, -2, -1, 1, 2, HIGH):
            calls += [("strided_slice", x, *window, [step]), ("set_value", x, 9, *window, [step])]
        for name, *arguments in calls:
            ours, theirs = (getattr(module, name) for module in (oarlock, oarlock_reference))
            assert outcome(ours, *arguments, profile=profile) == outcome(
                theirs, *arguments, profile=profile
            ), (name, arguments)


def test_a_value_meets_decreased_and_inserted_axes_as_in_the_reference():
    chance, x, accepted = np.random.default_rng(13), np.zeros((2, 1, 3, 1), int), 0
    for _ in range(1500):
        shape = chance.choice([1, 1, 1, 2, 3], chance.integers(7))
        value = 1 + np.arange(shape.prod()).reshape(shape)
        decreased = [axis for axis in (1, 3) if chance.random() < 0.5]
        inserted = np.sort(chance.integers(6, size=chance.integers(3)))
        arguments = x, value, [], [], [], [], decreased, inserted
        result = outcome(oarlock.set_value, *arguments)
        assert result == outcome(oarlock_reference.set_value, *arguments), arguments
        accepted += value.size > 1 and isinstance(result, list)
    assert accepted > 50


def test_bounds_on_an_axis_of_2_to_the_63_less_1():
    x = np.broadcast_to(np.int8(7), HIGH)
    assert oarlock.slice(x, [0], [-2], [HIGH]).tolist() == [7, 7]
    assert oarlock.strided_slice(x, [0], [HIGH], [LOW], [LOW]).tolist() == [7]
    assert RECENT.strided_slice(x, [0], [HIGH], [LOW], [-(2**62)]).tolist() == [7, 7]
    assert RECENT.strided_slice(x, [0], [LOW], [HIGH], [2**62]).tolist() == [7, 7]
    assert RECENT.shape(x).tolist() == [HIGH]


def test_a_slice_of_a_swapped_tensor_swaps_only_the_slice():
    x = np.broadcast_to(np.array([1, 2], ">i2"), (2**50, 2))
    assert oarlock.slice(x, [0], [-1], [HIGH]).tolist() == [[1, 2]]


def test_shifts_add_up_without_overflow():
    shifts = [HIGH, HIGH, LOW, HIGH]
    assert_same(oarlock.roll(np.arange(7), shifts, [0] * 4), np.roll(np.arange(7), sum(shifts) % 7))


def test_a_roll_of_many_short_axes_plans_no_copy_for_each_item():
    x = np.arange(2**16, dtype="uint16").reshape((2,) * 16)
    tracemalloc.start()
    result = oarlock.roll(x, [1] * 16, range(16))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_same(result.ravel(), x.ravel()[::-1])
    assert peak < 2 * x.nbytes


@pytest.mark.parametrize(
    "x",
    [np.ndarray((2**30, 0, 2**30), ">i2"), np.ndarray((2**30, 1, 2**30), "V0")],
    ids=["no-items", "no-bytes"],
)
def test_huge_tensors_without_bytes_cost_nothing(x):
    size, width, _ = x.shape
    for result, shape in [
        (oarlock.reshape(x, [size, -1]), (size, width * size)),
        (oarlock.flatten(x, 0, 1), (size * width, size)),
        (oarlock.unsqueeze(x, [0]), (1, *x.shape)),
        (oarlock.squeeze(x, [0]), x.shape),
        (oarlock.transpose(x, [1, 2, 0]), (width, size, size)),
        (oarlock.slice(x, [0, 2], [1, 1], [HIGH, HIGH]), (size - 1, width, size - 1)),
        (oarlock.strided_slice(x, [2], [-1], [-1], [-2]), (size, width, size // 2)),
        (oarlock.set_value(x, x[:1], [0], [0], [HIGH], [2]), x.shape),
        (RECENT.stack([x, x], -1), (*x.shape, 2)),
        (oarlock.split(x, 2, 2)[1], (size, width, size // 2)),
        (oarlock.tile(x, [2]), (size, width, 2 * size)),
        (oarlock.roll(x, [1, 1], [0, 2]), x.shape),
        (oarlock.roll(x, [1]), x.shape),
    ]:
        assert (result.shape, result.nbytes) == (shape, 0)


def test_the_highest_rank_is_numpys():
    x = np.arange(6).reshape(2, *[1] * (RANK - 2), 3)
    assert_same(oarlock.transpose(x, range(RANK)[::-1]), x.T)
    assert_same(oarlock.squeeze(x, [-1, -2]), x[..., 0, :])
    assert_same(oarlock.unsqueeze(x[0], [-1]), x[0][..., None])
    assert_same(oarlock.slice(x, [-1], [1], [2], [RANK - 1]), x[..., 1])
    assert_same(oarlock.stack(list(x)), x)
    assert_same(oarlock.tile(x, [2]), np.concatenate([x, x], -1))
    assert_same(oarlock.roll(x, [1], [-1]), x[..., [2, 0, 1]])
    for call in (
        lambda: oarlock.unsqueeze(x, [-1] * 100_000),
        lambda: oarlock.reshape(x, [6] + [1] * RANK),
        lambda: oarlock.stack([x], -1),
        lambda: oarlock.tile(x, [1] * 1000),
    ):
        assert outcome(call) == "call.result_fits"


@pytest.mark.parametrize(
    "sizes",
    [
        range(3, 1, -1),
        np.array([2, 0, 3], "int32")[::-2],
        np.array([3, 2], ">i8"),
        np.array([3, 2], "uint8"),
        np.frombuffer(b"\0" + np.array([3, 2]).tobytes(), int, offset=1),
        [np.array([[3]], "int32"), np.array(2, ">u2")],
        (np.int8(3), np.array([2])),
    ],
    ids=repr,
)
def test_sizes_come_in_any_form(sizes):
    assert oarlock.reshape(range(6), sizes).shape == (3, 2)


@pytest.mark.parametrize(
    "call",
    [
        lambda one: oarlock.reshape([5], one, out=one),
        lambda one: oarlock.unsqueeze([5], [one], out=one[None]),
        lambda one: oarlock.slice([5], [0], [0], (one,), out=one),
        lambda one: oarlock.strided_slice([5], [0], [0], [1], one, out=one),
        lambda one: oarlock.set_value([5], one, [], [], [], [], out=one),
        lambda one: oarlock.set_value([5], 6, [], [], [], [], [], one, out=one),
        lambda one: oarlock.tile([5], [one], out=one),
        lambda one: oarlock.roll([5], one, out=one),
        lambda one: oarlock.stack([one.reshape(())], out=one),
        lambda one: RECENT.shape(one, out=one),
    ],
)
def test_out_overlaps_no_argument(call):
    assert outcome(call, np.array([1])) == "call.out_valid"


X = np.zeros((2, 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: oarlock.reshape(X, [-1, 2, -1]), r"shape\[2\] is -1, but so is shape\[0\]"),
        (lambda: oarlock.reshape(X, [0, 4]), r"\[2, 4\], .* 6 items of x, .* \(2, 3\)"),
        (lambda: oarlock.reshape(X, [1, 2.0]), r"shape\[1\] is 2.0, but must be one integer"),
        (lambda: oarlock.flatten(X, 0, 2), "stop_axis is 2, but must be from -2 to 1"),
        (lambda: oarlock.unsqueeze(X, [0, 4]), r"axes\[1\] is 4, but must be from -4 to 3"),
        (lambda: oarlock.transpose(X, [1, -1]), r"perm\[1\] is -1, but axis 1 is already named"),
        (lambda: oarlock.slice(X, [1], [2], [1]), r"ends\[0\] is 1, .* starts\[0\], which is 2"),
        (lambda: oarlock.strided_slice(X, [0], [0], [1], [0]), r"strides\[0\] is 0"),
        (lambda: oarlock.set_value(X, X[:, :2], [], [], [], []), "axis 1 does not broadcast .* 3"),
        (lambda: oarlock.stack([X, X, X.T]), r"input 3 has shape \(3, 2\)"),
        (lambda: oarlock.split(X, [1, -2], 1), r"num_or_sections\[1\] is -2"),
        (lambda: oarlock.tile(X, [1, 2**62]), rf"repeat_times\[1\] is {2**62}.*result_fits"),
        (lambda: oarlock.roll(X, [1, 1], [0, 2]), r"axis\[1\] is 2"),
    ],
)
def test_messages_name_the_value_and_its_place(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_unset_attribute_is_absent():
    for sections, lengths in ([], [2, 2]), ([1, 3], [1, 3]):
        pieces = oarlock.run_op("split", {"X": np.ones(4)}, {"sections": sections, "num": 2})
        assert [*map(len, pieces["Out"])] == lengths


@pytest.mark.large
@pytest.mark.parametrize(
    "call",
    [
        lambda x: (oarlock.reshape(x, [-1]).reshape(x.shape), x),
        lambda x: (oarlock.transpose(x.T, [1, 0]), x),
        lambda x: (oarlock.slice(x, [1], [1], [HIGH]), x[:, 1:]),
        lambda x: (oarlock.strided_slice(x, [0], [-1], [-1], [-1]), x[::-1]),
        lambda x: (oarlock.set_value(x, x[::-1], [0], [-1], [-1], [-1]), x),
        lambda x: (oarlock.stack(list(x)), x),
        lambda x: (oarlock.split(x, [1, -1], 1)[1], x[:, 1:]),
        lambda x: (oarlock.tile(x[:, :1], [x.shape[1]]), np.broadcast_to(x[:, :1], x.shape)),
        lambda x: (oarlock.roll(x, [1], [0])[1:], x[:-1]),
    ],
)
def test_results_past_2_to_the_31(call):
    rows, columns = 2**15 + 3, 2**16
    items = (np.arange(rows + columns - 1) % 251).astype("uint8")
    result, expected = call(np.lib.stride_tricks.sliding_window_view(items, columns))
    assert result.size > 2**31
    assert all(map(np.array_equal, np.array_split(result, 64), np.array_split(expected, 64)))
