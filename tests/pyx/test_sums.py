"""expand_v2_grad's sums, against NumPy and exact arithmetic."""

import itertools

import numpy as np
import pytest
from ml_dtypes import bfloat16

import oarlock

EVERY_16_BITS = np.arange(2**16, dtype="uint16")


def summed(grad, axis):
    """`x` is zeros, so that it has nothing of the answer."""
    shape = [1 if dim == axis else size for dim, size in enumerate(grad.shape)]
    result = oarlock.expand_v2_grad(np.zeros(shape, grad.dtype), grad)
    assert (result.dtype, [*result.shape]) == (grad.dtype, shape)
    return result.squeeze(axis)


@pytest.mark.parametrize("dtype", ["float16", bfloat16, "float32", "float64", "int32", "int64"])
def test_sums_of_every_shape(dtype, path):
    lengths = [2, 3, 4, 5, 11, 12, 15, 16, 17, 32, 63, 64, 65, 128, 300, 513, 1100]
    shapes = [*itertools.product(lengths, lengths), (2049, 2), (3, 2048), (3, 2049), (2, 5000)]
    for shape in shapes:
        whole_numbers = np.random.default_rng(shape).integers(-3, 4, (2, *shape))
        grad = whole_numbers.astype(dtype)
        for axis in (1, 2):
            assert np.array_equal(summed(grad, axis), whole_numbers.sum(axis).astype(dtype)), shape


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integers_wrap(dtype, path):
    grad = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (1500, 7), dtype)
    for values, axis in itertools.product([grad, grad.T, grad[:, :3]], (0, 1)):
        assert np.array_equal(summed(values, axis), values.sum(axis, dtype))


@pytest.mark.parametrize(
    ("dtype", "values", "total"),
    [
        ("float32", [1e8, 1, -1e8, 1], 2),
        ("float32", [3e38, 3e38, -3e38, -3e38], 0),
        ("float16", [32768, 2**-24, -32768, 2**-24], 2**-23),
        (bfloat16, [1e8, 1, -1e8, 1], 2),
        (bfloat16, [3e38, 3e38, -3e38, -3e38], 0),
    ],
)
def test_rows_and_columns_agree_where_float32_would_round_or_overflow(dtype, values, total, path):
    for times, spacing, width in itertools.product([1, 2, 64, 1024], [1, 4, 8], [1, 2, 9, 70]):
        grad = np.zeros((4 * times * spacing, width), dtype)
        grad[::spacing] = np.tile(np.array(values, dtype), times)[:, None]
        assert (summed(grad, 0) == total * times).all()
        assert (summed(grad.T, 1) == total * times).all()


def test_long_float32_sums_are_rounded_only_at_the_end():
    grad = np.full((2**21, 2), 0.1, "float32")
    assert summed(grad, 0).tolist() == summed(grad.T, 1).tolist() == [2**21 * float(grad[0, 0])] * 2


@pytest.mark.parametrize("dtype", ["float16", bfloat16])
def test_every_16_bit_float_is_widened_and_rounded_as_numpy_does(dtype, path):
    values = EVERY_16_BITS.view(dtype)
    for shift in (0, 1, 5, 128, 1024, 11 * 1024, 2**15 + 1):
        pairs = np.stack([values, np.roll(values, shift)], 1)
        with np.errstate(all="ignore"):
            expected = pairs.astype("float32").sum(1).astype(dtype).astype("float32")
        for result in (summed(pairs, 1), summed(pairs.T, 0)):
            assert np.array_equal(result.astype("float32"), expected, equal_nan=True)


def test_a_float16_nan_keeps_its_payload_on_every_path(path):
    nans = np.arange(0x7C01, 0x8000, dtype="uint16")
    pairs = np.stack([nans, 0 * nans], 1).view("float16")
    assert np.array_equal(summed(pairs, 1).view("uint16"), nans | 0x200)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("values", "total"),
    [
        ([256, 1, 0], 256),
        ([258, 1, 0], 260),
        ([256, 1, 2**-30], 258),  # by way of float32 these two would be ties
        ([258, 1, -(2**-30)], 258),
        ([255 * 2.0**120, 2.0**119, -(2.0**80)], 255 * 2.0**120),
        ([255 * 2.0**120, 2.0**119, 0], np.inf),
        ([255 * 2.0**120] * 3, np.inf),
    ],
)
def test_a_bfloat16_sum_is_rounded_once_to_nearest_even(values, total, sign, path):
    grad = (sign * np.array([values] * 33, "float64")).astype(bfloat16)
    assert summed(grad, 1).astype("float64").tolist() == [sign * total] * 33
