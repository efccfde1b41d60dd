"""sequence_pool: each column is folded in the order of its rows, so vectors run across the columns.

A strip of columns stays in registers through a block of rows, which stays in the cache from one
strip to the next.
"""

cimport numpy as cnp
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.memory cimport (
    AHEAD,
    BLOCK,
    CACHED,
    Buffer,
    any_double,
    any_float,
    bytes_of,
    cut,
    items_of,
    prefetch,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, shape_of, size_of
from oarlock._core.threads cimport Task, has_avx2, parts_for, run
from oarlock._engines.runs cimport copy, fill
from oarlock._engines.segments cimport (
    as_batch,
    check_lod_given,
    check_rows,
    first_of_part,
    last_offset,
    lod_tensor,
)
from oarlock._engines.strided cimport packed

import reprlib

from oarlock._core.errors import conversion, refusal


cdef extern from "strips.h" nogil:
    "VECTORISED(pool_part)"
    Task pool_part_for(bint avx2)
    # As typedefs of a number, Cython would take them all for one type.
    ctypedef struct floats_4:
        pass
    ctypedef struct floats_16:
        pass
    ctypedef struct floats_32:
        pass
    ctypedef struct doubles_8:
        pass
    ctypedef struct doubles_16:
        pass
    ctypedef struct doubles_32:
        pass
    void add_lanes(void* held, const void* next)
    void keep_greater(void* held, const void* next)

cnp.import_array()

cdef str OP = "sequence_pool"

ctypedef fused strip_t:
    floats_4
    floats_16
    floats_32
    doubles_8
    doubles_16
    doubles_32

cdef enum Kind:
    SUM
    AVERAGE
    SQRT
    MAX
    FIRST
    LAST

cdef dict KINDS = {
    "SUM": SUM, "AVERAGE": AVERAGE, "SQRT": SQRT, "MAX": MAX, "FIRST": FIRST, "LAST": LAST
}

cdef enum:
    FEWEST_ROWS = 8  # in a block, however wide they are

cdef struct Job:
    Buffer x  # of bytes, as is `out`
    Buffer out
    Buffer offsets
    Py_ssize_t row_size
    Py_ssize_t itemsize
    Kind kind
    uint64_t pad

cdef struct Block:  # rows to fold into `target`, beginning with the values at `start`
    char* target
    const char* start
    const char* rows
    Py_ssize_t count
    Py_ssize_t row_size
    Py_ssize_t ahead


def sequence_pool(x, pool_type, pad_value=0.0, *, out=None, profile="original"):
    """Reduce each sequence of the LoDTensor `x` to one row, and an empty one to `pad_value`.

    `pool_type` is SUM, AVERAGE, SQRT, MAX, FIRST or LAST. Rows are added in order and in the dtype
    of `x`, float32 or float64. With two levels, the result is a LoDTensor with the upper one.

    >>> sequence_pool(LoDTensor([[1.0], [3.0], [5.0]], [[0, 2, 2, 3]]), "AVERAGE").tolist()
    [[2.0], [0.0], [5.0]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray data
    cdef tuple lod, inputs
    data, lod, inputs = as_batch(OP, x, False)
    cdef float pad = as_number(pad_value)
    cdef Job job
    job.kind = as_kind(pool_type)
    check_data(data)
    cdef cnp.npy_intp[MAX_RANK] shape
    shape[0] = check_lod(data, lod)
    if job.kind == MAX and data.ndim < 2:
        detail = f"x has shape {shape_of(data)}, but MAX needs rank 2 or more: reshape it to [N, 1]"
        raise refusal(OP, "max_rank_two", detail)

    for axis in range(1, data.ndim):
        shape[axis] = data.shape[axis]
    result = new_result(OP, data.ndim, shape, dtype_of(data), out, inputs)
    cdef Py_ssize_t work, upper = len(lod) - 1
    if size_of(result):
        data = packed(data)
        job.x, job.out, job.offsets = bytes_of(data), bytes_of(result), items_of(lod[upper])
        job.row_size, job.itemsize = job.out.length // shape[0], cnp.PyArray_ITEMSIZE(data)
        job.pad = word_of_number(pad, job.itemsize)
        work = job.out.length + (job.out.length if job.kind in (FIRST, LAST) else job.x.length)
        run(pool_part_for(has_avx2()), &job, parts_for(work, shape[0]), work)
    return lod_tensor(result, lod[:upper])


cdef double as_number(value) except? -1:
    if type(value) is float:
        return value
    cdef cnp.ndarray tensor = as_tensor(OP, "pad_value", value)
    if tensor.ndim or not (cnp.PyArray_ISINTEGER(tensor) or cnp.PyArray_ISFLOAT(tensor)):
        detail = f"pad_value is {reprlib.repr(value)}, but must be a real number"
        raise refusal(OP, "call.argument_form", detail)
    return float(tensor.item())


cdef Kind as_kind(pool_type) except *:
    if isinstance(pool_type, str) and pool_type in KINDS:
        return KINDS[pool_type]
    rule = "type_known" if isinstance(pool_type, str) else "call.argument_form"
    detail = f"pool_type is {reprlib.repr(pool_type)}, but must be one of {', '.join(KINDS)}"
    raise refusal(OP, rule, detail)


cdef int check_data(cnp.ndarray data) except -1:
    if cnp.PyArray_TYPE(data) not in (cnp.NPY_FLOAT32, cnp.NPY_FLOAT64):
        detail = f"x is {data.descr}, but must be float32 or float64"
        raise refusal(OP, "dtype", f"{detail}: use {conversion('x', 'float32')}")
    if data.ndim == 0:
        raise refusal(OP, "rank_positive", "x has rank 0, but needs an axis for its rows")
    return 0


cdef Py_ssize_t check_lod(cnp.ndarray data, tuple lod) except -1:
    """Returns the number of sequences of the last level."""
    check_lod_given(OP, lod)
    cdef Py_ssize_t last = len(lod) - 1, count = size_of(lod[last]) - 1
    if last > 1:
        detail = f"the LoD has {len(lod)} levels, but must have one or two"
        raise refusal(OP, "at_most_two_levels", detail)
    cdef int64_t grouped = last_offset(OP, lod, 0) if last else count
    check_rows(OP, data, last_offset(OP, lod, last), last)
    if data.shape[0] < count:
        raise refusal(
            OP,
            "rows_cover_sequences",
            f"x has {count} sequences, but only {data.shape[0]} rows, which Paddle refuses: "
            "leave the empty sequences out",
        )
    if grouped != count:
        detail = f"lod[0] ends at {grouped}, but lod[1] has {count} sequences"
        raise refusal(OP, "levels_nest", detail)
    return count


cdef uint64_t word_of_number(float number, Py_ssize_t itemsize) noexcept:
    cdef float[2] pair = [number, number]
    cdef double wide = number
    cdef uint64_t word
    memcpy(&word, <void*>&wide if itemsize == 8 else <void*>pair, 8)
    return word


cdef void pool_part "pool_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef Py_ssize_t first = first_of_part(job.offsets, part, parts), sequence, count
    cdef Py_ssize_t size = job.row_size, most = max(BLOCK // size, <Py_ssize_t>FEWEST_ROWS)
    cdef const int64_t* bounds
    cdef const char* rows
    cdef char* target
    for sequence in range(first, first_of_part(job.offsets, part + 1, parts)):
        bounds = <int64_t*>cut(job.offsets, sequence, 2)
        count = bounds[1] - bounds[0]
        rows = cut(job.x, bounds[0] * size, count * size)
        target = cut(job.out, sequence * size, size)
        if count == 0:
            fill(target, job.pad, size)
        elif job.kind in (FIRST, LAST):
            copy(target, rows + (count - 1) * size * (job.kind == LAST), size, CACHED)
        else:
            fold_sequence(&job, target, rows, count, most)
            if job.kind in (AVERAGE, SQRT):
                divide(&job, target, count)


cdef inline void fold_sequence(
    const Job* job, char* target, const char* rows, Py_ssize_t count, Py_ssize_t most
) noexcept nogil:
    cdef Py_ssize_t size = job.row_size, left = count - 1
    cdef Block block = Block(target, rows, rows + size, 0, size, max(2 * AHEAD, FEWEST_ROWS * size))
    while True:
        block.count = min(left, most)
        if job.kind == MAX:
            fold_block(block, job.itemsize, True)
        else:
            fold_block(block, job.itemsize, False)
        left -= block.count
        if left == 0:
            return
        block.start, block.rows = target, block.rows + block.count * size


cdef inline void fold_block(Block block, Py_ssize_t itemsize, bint is_max) noexcept nogil:
    cdef Py_ssize_t at
    if itemsize == 4:
        at = fold_strips[floats_32](NULL, block, 0, 8, is_max)
        at = fold_strips[floats_32](NULL, block, at, 4, is_max)
        at = fold_strips[floats_32](NULL, block, at, 2, is_max)
        at = fold_strips[floats_32](NULL, block, at, 1, is_max)
        at = fold_strips[floats_16](NULL, block, at, 1, is_max)
        fold_strips[floats_4](NULL, block, at, 1, is_max)
    else:
        at = fold_strips[doubles_32](NULL, block, 0, 4, is_max)
        at = fold_strips[doubles_32](NULL, block, at, 2, is_max)
        at = fold_strips[doubles_32](NULL, block, at, 1, is_max)
        at = fold_strips[doubles_16](NULL, block, at, 1, is_max)
        fold_strips[doubles_8](NULL, block, at, 1, is_max)


cdef inline Py_ssize_t fold_strips(
    strip_t* target, Block block, Py_ssize_t at, int vectors, bint is_max
) noexcept nogil:
    """Folds strips of up to 8 vectors from byte `at` on, while they fit. Returns where it stopped.

    `target` comes in only to give the type.
    """
    cdef strip_t[8] held
    cdef const strip_t* row
    cdef Py_ssize_t width = vectors * sizeof(strip_t), i
    cdef int vector
    while at + width <= block.row_size:
        for vector in range(vectors):
            held[vector] = (<strip_t*>(block.start + at))[vector]
        for i in range(block.count):
            row = <strip_t*>(block.rows + i * block.row_size + at)
            for vector in range(vectors):
                if vector % 2 == 0 and width >= 32:
                    prefetch(&row[vector], block.ahead)
                if is_max:
                    keep_greater(&held[vector], &row[vector])
                else:
                    add_lanes(&held[vector], &row[vector])
        target = <strip_t*>(block.target + at)
        for vector in range(vectors):
            target[vector] = held[vector]
        at += width
    return at


cdef inline void divide(const Job* job, char* target, Py_ssize_t count) noexcept nogil:
    """A float's square root comes out the same by way of a double."""
    cdef double divisor = <double>count if job.itemsize == 8 else <double><float>count
    cdef Py_ssize_t size = job.row_size, i
    if job.kind == SQRT:
        divisor = sqrt(divisor)
    if job.itemsize == 8:
        for i in range(size // 8):
            (<any_double*>target)[i] /= divisor
    else:
        for i in range(size // 4):
            (<any_float*>target)[i] /= <float>divisor
