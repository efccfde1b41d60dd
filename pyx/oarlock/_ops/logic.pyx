"""Logic on truth values and on bits: loops over bytes, whatever the dtype."""

cimport numpy as cnp
from libc.stdint cimport int16_t
from libc.string cimport memset

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.kinds cimport (
    BFLOAT16,
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    UINT64,
    Kind,
    checked_kind,
    width_of,
)
from oarlock._core.memory cimport BLOCK, any_double, any_float, any_int16
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of
from oarlock._core.threads cimport Loop, has_avx2, vectors
from oarlock._engines.conversions cimport convert
from oarlock._engines.itemwise cimport Block, result_of_pair, run_itemwise

import numpy as np

cdef extern from *:
    "VECTORISED_LOOP(combine_truths) VECTORISED_LOOP(combine_bits) WIDE_LOOP(find_nans)"
    Loop combine_truths_for(bint avx2)
    Loop combine_bits_for(bint avx2)
    Loop find_nans_for(int vectors)

cnp.import_array()

cdef enum Logic:
    AND
    OR
    XOR
    NOT

cdef cnp.dtype TRUTH = np.dtype(bool)


def logical_and(x, y, *, out=None, profile="original"):
    """Whether both items are other than 0. The two broadcast.

    >>> logical_and([0, 0, 2], [0, 3, 3]).tolist()
    [False, False, True]
    """
    return combined("logical_and", AND, False, x, y, out, profile)


def logical_or(x, y, *, out=None, profile="original"):
    """Whether either item is other than 0. The two broadcast.

    >>> logical_or([0, 0, 2], [0, 3, 3]).tolist()
    [False, True, True]
    """
    return combined("logical_or", OR, False, x, y, out, profile)


def logical_xor(x, y, *, out=None, profile="original"):
    """Whether just one of two items is other than 0. The two broadcast.

    >>> logical_xor([0, 0, 2], [0, 3, 3]).tolist()
    [False, True, False]
    """
    return combined("logical_xor", XOR, False, x, y, out, profile)


def logical_not(x, *, out=None, profile="original"):
    """Whether each item is 0.

    >>> logical_not([0, 2]).tolist()
    [True, False]
    """
    return combined("logical_not", NOT, False, x, None, out, profile)


def bitwise_and(x, y, *, out=None, profile="original"):
    """The bits that both items have. The two broadcast.

    >>> bitwise_and([12], 10).tolist()
    [8]
    """
    return combined("bitwise_and", AND, True, x, y, out, profile)


def bitwise_or(x, y, *, out=None, profile="original"):
    """The bits that either item has. The two broadcast.

    >>> bitwise_or([12], 10).tolist()
    [14]
    """
    return combined("bitwise_or", OR, True, x, y, out, profile)


def bitwise_xor(x, y, *, out=None, profile="original"):
    """The bits that just one of two items has. The two broadcast.

    >>> bitwise_xor([12], 10).tolist()
    [6]
    """
    return combined("bitwise_xor", XOR, True, x, y, out, profile)


def bitwise_not(x, *, out=None, profile="original"):
    """Each item with all its bits turned over. A bool has one.

    >>> bitwise_not([0, 5]).tolist()
    [-1, -6]
    """
    return combined("bitwise_not", NOT, True, x, None, out, profile)


def isnan(x, *, out=None, profile="original"):
    """Whether each item is a NaN, or has one as a part.

    >>> isnan([1.0, float("nan")]).tolist()
    [False, True]
    """
    as_profile("isnan", profile)
    cdef cnp.ndarray source = as_tensor("isnan", "x", x)
    cdef Kind kind = checked_kind("isnan", "x", source.descr, COMPLEX128)
    result = new_result("isnan", source.ndim, source.shape, TRUTH, out, (source,))
    return run_itemwise(find_nans_for(vectors()), result, (source,), kind, 0)


cdef combined(str op, Logic logic, bint on_bits, x, y, out, profile):
    as_profile(op, profile)
    cdef cnp.ndarray left = as_tensor(op, "x", x)
    cdef tuple inputs = (left,) if logic == NOT else (left, as_tensor(op, "y", y))
    cdef Kind kind = checked_kind(op, "x", left.descr, UINT64 if on_bits else COMPLEX128)
    dtype = dtype_of(left) if on_bits else TRUTH
    result = result_of_pair(op, left, inputs[len(inputs) - 1], dtype, out)
    if on_bits and kind != BOOL:
        return run_itemwise(combine_bits_for(has_avx2()), result, inputs, kind, logic)
    return run_itemwise(combine_truths_for(has_avx2()), result, inputs, kind, logic)


cdef void combine_bits "combine_bits"(void* given) noexcept nogil:
    cdef Block block = (<Block*>given)[0]
    combine(block, block.count * block.itemsize, True)


cdef void combine_truths "combine_truths"(void* given) noexcept nogil:
    cdef Block block = (<Block*>given)[0]
    cdef char[2][BLOCK] truths
    cdef int n
    if width_of(block.kind) > 1:
        for n in range(1 if block.choice == NOT else 2):
            convert(truths[n], BOOL, block.sources[n], block.kind, block.count)
            block.sources[n] = truths[n]
    combine(block, block.count, False)


cdef inline void combine(Block block, Py_ssize_t size, bint on_bits) noexcept nogil:
    cdef const char* x = block.sources[0]
    cdef const char* y = x if block.choice == NOT else block.sources[1]
    cdef Py_ssize_t i
    if block.choice == AND:
        for i in range(size):
            block.target[i] = read(x[i], on_bits) & read(y[i], on_bits)
    elif block.choice == OR:
        for i in range(size):
            block.target[i] = read(x[i] | y[i], on_bits)
    elif block.choice == XOR:
        for i in range(size):
            block.target[i] = read(x[i], on_bits) ^ read(y[i], on_bits)
    else:
        for i in range(size):
            block.target[i] = ~x[i] if on_bits else x[i] == 0


cdef inline char read(char byte, bint on_bits) noexcept nogil:
    return byte if on_bits else byte != 0


cdef void find_nans "find_nans"(void* given) noexcept nogil:
    cdef Block block = (<Block*>given)[0]
    cdef const any_float* floats = <const any_float*>block.sources[0]
    cdef const any_double* doubles = <const any_double*>block.sources[0]
    cdef int16_t infinity = 0x7c00 if block.kind == FLOAT16 else 0x7f80
    cdef Py_ssize_t i
    if block.kind <= UINT64:
        memset(block.target, 0, block.count)
    elif block.kind <= BFLOAT16:
        for i in range(block.count):
            block.target[i] = <int16_t>((<const any_int16*>floats)[i] & 0x7fff) > infinity
    elif block.kind == FLOAT32:
        for i in range(block.count):
            block.target[i] = floats[i] != floats[i]
    elif block.kind == FLOAT64:
        for i in range(block.count):
            block.target[i] = doubles[i] != doubles[i]
    elif block.kind == COMPLEX64:
        for i in range(block.count):
            block.target[i] = (
                floats[2 * i] != floats[2 * i] or floats[2 * i + 1] != floats[2 * i + 1]
            )
    else:
        for i in range(0, 2 * block.count, 2):
            block.target[i // 2] = doubles[i] != doubles[i] or doubles[i + 1] != doubles[i + 1]
