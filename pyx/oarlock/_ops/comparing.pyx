"""The six comparisons: three loops for each dtype, with the inputs or the answer turned over."""

cimport numpy as cnp
from libc.stdint cimport int8_t, uint64_t

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.kinds cimport (
    BFLOAT16,
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    UINT8,
    Kind,
    checked_kind,
    is_unsigned,
    width_of,
)
from oarlock._core.memory cimport BLOCK, any_double, any_float, any_int16, any_int32, any_int64
from oarlock._core.threads cimport Loop, vectors
from oarlock._engines.conversions cimport convert
from oarlock._engines.itemwise cimport Block, result_of_pair, run_itemwise

import numpy as np

cdef extern from *:
    "WIDE_LOOP(compare)"
    Loop compare_for(int vectors)

cnp.import_array()

cdef enum:  # a block's choice is one of the first three, and any of the others
    EQUAL = 0
    BELOW = 1
    AT_MOST = 2
    SWAPPED = 4
    NEGATED = 8

ctypedef fused number_t:
    int8_t
    any_int16
    any_int32
    any_int64
    any_float
    any_double

ctypedef fused part_t:
    any_float
    any_double

cdef cnp.dtype TRUTH = np.dtype(bool)


def equal(x, y, *, out=None, profile="original"):
    """Whether `x == y`, item by item. The two broadcast.

    >>> equal([1, 2, 3], 2).tolist()
    [False, True, False]
    """
    return compared("equal", EQUAL, x, y, out, profile)


def not_equal(x, y, *, out=None, profile="original"):
    """Whether `x != y`, item by item. The two broadcast.

    >>> not_equal([1, 2, 3], 2).tolist()
    [True, False, True]
    """
    return compared("not_equal", EQUAL | NEGATED, x, y, out, profile)


def less_than(x, y, *, out=None, profile="original"):
    """Whether `x < y`, item by item. The two broadcast.

    >>> less_than([1, 2, 3], 2).tolist()
    [True, False, False]
    """
    return compared("less_than", BELOW, x, y, out, profile)


def less_equal(x, y, *, out=None, profile="original"):
    """Whether `x <= y`, item by item. The two broadcast.

    >>> less_equal([1, 2, 3], 2).tolist()
    [True, True, False]
    """
    return compared("less_equal", AT_MOST, x, y, out, profile)


def greater_than(x, y, *, out=None, profile="original"):
    """Whether `x > y`, item by item. The two broadcast.

    >>> greater_than([1, 2, 3], 2).tolist()
    [False, False, True]
    """
    return compared("greater_than", BELOW | SWAPPED, x, y, out, profile)


def greater_equal(x, y, *, out=None, profile="original"):
    """Whether `x >= y`, item by item. The two broadcast.

    >>> greater_equal([1, 2, 3], 2).tolist()
    [False, True, True]
    """
    return compared("greater_equal", AT_MOST | SWAPPED, x, y, out, profile)


cdef compared(str op, int relation, x, y, out, profile):
    as_profile(op, profile)
    cdef cnp.ndarray left = as_tensor(op, "x", x), right = as_tensor(op, "y", y)
    cdef Kind kind = checked_kind(op, "x", left.descr, COMPLEX128)
    result = result_of_pair(op, left, right, TRUTH, out)
    pair = (right, left) if relation & SWAPPED else (left, right)
    return run_itemwise(compare_for(vectors()), result, pair, kind, relation & ~SWAPPED)


cdef void compare "compare"(void* given) noexcept nogil:
    cdef Block block = (<Block*>given)[0]
    cdef char[2][BLOCK] wide
    cdef int n
    if block.kind == BOOL or block.kind == FLOAT16 or block.kind == BFLOAT16:
        for n in range(2):
            if block.kind == BOOL:  # a view of bytes may hold other values than 1
                convert(wide[n], BOOL, block.sources[n], UINT8, block.count)
            else:
                convert(wide[n], FLOAT32, block.sources[n], block.kind, block.count)
            block.sources[n] = wide[n]
        block.kind = INT8 if block.kind == BOOL else FLOAT32
    if block.kind == FLOAT32:
        compare_reals(block, <const any_float*>block.sources[0])
    elif block.kind == FLOAT64:
        compare_reals(block, <const any_double*>block.sources[0])
    elif block.kind == COMPLEX64:
        compare_complex(block, <const any_float*>block.sources[0])
    elif block.kind == COMPLEX128:
        compare_complex(block, <const any_double*>block.sources[0])
    elif width_of(block.kind) == 1:
        compare_reals(block, <const int8_t*>block.sources[0])
    elif width_of(block.kind) == 2:
        compare_reals(block, <const any_int16*>block.sources[0])
    elif width_of(block.kind) == 4:
        compare_reals(block, <const any_int32*>block.sources[0])
    else:
        compare_reals(block, <const any_int64*>block.sources[0])


cdef inline void compare_reals(Block block, const number_t* x) noexcept nogil:
    cdef const number_t* y = <const number_t*>block.sources[1]
    cdef char negated = block.choice & NEGATED != 0
    cdef Py_ssize_t i
    cdef number_t top
    if block.choice & ~NEGATED == EQUAL:
        for i in range(block.count):
            block.target[i] = (x[i] == y[i]) ^ negated
    elif number_t is any_float or number_t is any_double:
        if block.choice == BELOW:
            for i in range(block.count):
                block.target[i] = x[i] < y[i]
        else:
            for i in range(block.count):
                block.target[i] = x[i] <= y[i]
    else:
        # With their top bits turned over, unsigned integers are in the order of signed ones.
        top = <number_t>(<uint64_t>is_unsigned(block.kind) << 8 * sizeof(number_t) - 1)
        if block.choice == AT_MOST:
            x, y, negated = y, x, True
        for i in range(block.count):
            block.target[i] = (<number_t>(x[i] ^ top) < <number_t>(y[i] ^ top)) ^ negated


cdef inline void compare_complex(Block block, const part_t* x) noexcept nogil:
    """By the real parts, and then the imaginary. A NaN in either leaves them in no order."""
    cdef const part_t* y = <const part_t*>block.sources[1]
    cdef Py_ssize_t i, at
    cdef bint is_equal, is_below
    for i in range(block.count):
        at = 2 * i + 1
        at -= x[at - 1] != y[at - 1] and x[at] == x[at] and y[at] == y[at]
        is_equal, is_below = x[at] == y[at], x[at] < y[at]
        if block.choice & ~NEGATED == EQUAL:
            block.target[i] = is_equal != (block.choice & NEGATED != 0)
        else:
            block.target[i] = is_below or is_equal and block.choice == AT_MOST
