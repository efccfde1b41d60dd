"""Dtypes that the case tables cannot hold, or that NumPy treats oddly."""

import numpy as np
import pytest
from ml_dtypes import bfloat16, float8_e5m2

import oarlock
import oarlock_reference


def litter():
    """Leaves set bits in the small blocks that NumPy keeps for its next arrays."""
    blocks = [np.full(size, 0xA5, "uint8") for size in range(1, 300) for _ in range(8)]
    blocks.clear()


def moves_of(module, x):
    """Each result of an operator that only moves items, with what it should hold."""
    yield module.expand_v2(x, [3, 5, 2]), x[:, [0] * 5]
    yield module.expand_v2(x[::-1], [3, 1, 2]), x[::-1]
    yield module.concat([x, x[:, :, ::-1]], 2), x[:, :, [0, 1, 1, 0]]
    yield from zip(module.concat_grad([x[2:], x[:2]], x), [x[:1], x[1:]], strict=True)


@pytest.mark.parametrize("module", [oarlock, oarlock_reference], ids=["kernels", "reference"])
@pytest.mark.parametrize(
    "dtype", [bfloat16, "S3", "U2", ">U2", "M8[s]", ">m8[s]", "longlong", "i2,f8", [("a", ">i4")]]
)
def test_any_fixed_size_dtype_is_moved(module, dtype):
    x = np.arange(6).astype(dtype).reshape(3, 1, 2)
    for result, expected in moves_of(module, x):
        assert result.dtype == x.dtype.newbyteorder("=")
        assert np.array_equal(result, expected)


@pytest.mark.parametrize("dtype", ["S0", "U0", ">U0", "V0", []], ids=repr)
def test_items_of_no_bytes_stay_so(dtype):
    x = np.ndarray((3, 1, 2), dtype)
    for result, expected in moves_of(oarlock, x):
        assert (result.shape, result.dtype) == (expected.shape, x.dtype.newbyteorder("="))
        assert result.nbytes == 0
    out = np.ndarray((6, 1, 2), x.dtype.newbyteorder("="))
    assert oarlock.concat([x, x], out=out) is oarlock.expand_v2(x[:1], [6, 1, 2], out=out) is out
    with pytest.raises(oarlock.InvalidArgumentError, match="result_fits"):
        oarlock.expand_v2(x, [2**40, 3, 2**40, 2])


def test_the_gaps_in_a_swapped_record_are_not_left_uninitialised():
    x = np.zeros((3, 1, 2), np.dtype(">i1,>i8", align=True))
    litter()
    for result, _ in moves_of(oarlock, x):
        assert result.tobytes() == bytes(result.nbytes)
        litter()


@pytest.mark.parametrize("module", [oarlock, oarlock_reference], ids=["kernels", "reference"])
def test_swapped_bfloat16_is_moved_and_summed(module):
    x = np.array([[1.5, 2]], bfloat16)
    swapped = x.view("uint16").byteswap().view(x.dtype.newbyteorder())
    assert module.concat([swapped, x]).tobytes() == 2 * x.tobytes()
    assert module.expand_v2_grad(x[:, :1], swapped).tolist() == [[3.5]]
    assert module.tile_grad(x[:, :1], swapped, [2]).tolist() == [[3.5]]
    assert module.roll_grad(x, swapped, [1]).tolist() == [[2, 1.5]]
    assert module.index_put(swapped[0], [[0, 0]], swapped[0], True).tolist() == [5, 2]
    assert module.scatter(swapped.T, [1, 1], swapped.T, False).tolist() == [[1.5], [3.5]]


@pytest.mark.parametrize("dtype", ["V2", "uint16", "S2", [("bfloat16", "u2")], float8_e5m2])
def test_nothing_else_is_summed_as_bfloat16(dtype):
    with pytest.raises(oarlock.InvalidArgumentError, match=r"expand_v2_grad\.dtype"):
        oarlock.expand_v2_grad(np.zeros(1, dtype), np.zeros(2, dtype))


def test_random_routing_does_not_take_bfloat16_for_float16():
    values = np.ones((1, 2), bfloat16)
    with pytest.raises(oarlock.InvalidArgumentError, match=r"random_routing\.dtype"):
        oarlock.random_routing([[0, 1]], values, values[:, 0])
