"""fused_embedding_seq_pool: each id's row is added straight to its sequence's sum."""

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memset

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor
from oarlock._core.memory cimport (
    CACHE_LINE,
    Buffer,
    any_double,
    any_float,
    cut,
    items_of,
    mul_overflows,
    prefetch_far,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, is_float, is_signed, shape_of, size_of
from oarlock._core.threads cimport MAX_THREADS, Task, parts_for, run, vectors
from oarlock._engines.indices cimport (
    NO_PADDING,
    BadIndex,
    Indices,
    Lookup,
    find_offsets,
    open_indices,
    why_no_row,
)
from oarlock._engines.segments cimport as_batch, check_rows, first_of_part, last_offset
from oarlock._engines.strided cimport packed
from oarlock._engines.writes cimport items_from

import reprlib

from oarlock._core.errors import UnimplementedError, refusal, wrong_integers


cdef extern from *:
    "WIDE_TASK(pool_part)"
    Task pool_part_for(int vectors)

cnp.import_array()

cdef str OP = "fused_embedding_seq_pool"

cdef enum:
    BATCH = 1024  # ids
    ROWS_AHEAD = 40  # by which a prefetch leads

ctypedef fused float_t:
    any_float
    any_double

cdef struct Bag:  # the rows that one slot of one sequence adds up
    Buffer table
    Py_ssize_t width
    Py_ssize_t slots
    const Py_ssize_t* offsets  # its own lie `slots` apart among the first `count`
    Py_ssize_t count
    Py_ssize_t known  # offsets, with those of later sequences

cdef struct Job:
    Indices ids  # whose offsets count items
    Buffer table
    Buffer sums
    Buffer bounds  # the level
    Py_ssize_t width
    Py_ssize_t slots  # the ids of one step
    BadIndex[MAX_THREADS] bad  # the first in each part


def fused_embedding_seq_pool(ids, weight, padding_idx=-1, *, out=None, profile="original"):
    """For each sequence of `ids`, the sum of its rows of `weight`, which are never all held.

    >>> fused_embedding_seq_pool(([[2], [0], [1]], [[0, 2, 3]]), [[1.0], [2.0], [4.0]]).tolist()
    [[5.0], [2.0]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray data, table
    cdef tuple lod
    data, lod, held = as_batch(OP, ids, True, "ids")
    table = as_tensor(OP, "weight", weight)
    cdef Lookup lookup = Lookup(0, 1, False, NO_PADDING)
    if padding_idx is not None:
        lookup.padding = as_integer(OP, "padding_idx", padding_idx)
    check(data, lod, table)
    cdef Job job
    job.bounds, job.width, job.slots = items_of(lod[0]), table.shape[1], items_from(data, 1)
    cdef cnp.npy_intp[2] shape
    shape[0] = job.bounds.length - 1
    if mul_overflows(job.slots, job.width, <int64_t*>&shape[1]):
        raise refusal(OP, "call.result_fits", "a row of the result has 2**63 items or more")
    result = new_result(OP, 2, shape, dtype_of(table), out, (table,) + held)

    data, table = packed(data), packed(table)
    open_indices(&job.ids, data, table, lookup, False)
    job.ids.strides[0], job.table, job.sums = job.width, items_of(table), items_of(result)
    cdef Py_ssize_t work = size_of(data) * (8 + min(job.width, 1 << 20) * job.table.itemsize)
    cdef int parts = parts_for(work, shape[0]), part
    for part in range(parts):
        job.bad[part].position = -1
    run(pool_part_for(vectors()), &job, parts, work)
    for part in range(parts):
        if job.bad[part].position >= 0:
            raise refusal(OP, "id_in_range", why_no_row(table, data, job.bad[part]))
    return result


def _node(combiner="sum", **others):
    if not isinstance(combiner, str) or combiner != "sum":
        detail = f'combiner is {reprlib.repr(combiner)}, but must be "sum"'
        raise refusal(OP, "combiner_sum", detail, UnimplementedError)
    return fused_embedding_seq_pool(**others)


cdef int check(cnp.ndarray ids, tuple lod, cnp.ndarray table) except -1:
    if table.ndim != 2:
        detail = f"weight has shape {shape_of(table)}, but must have rank 2"
        raise refusal(OP, "weight_rank_two", detail)
    if ids.ndim == 0 or ids.shape[ids.ndim - 1] != 1:
        detail = f"ids has shape {shape_of(ids)}, but its last size must be 1"
        raise refusal(OP, "last_size_one", detail)
    if len(lod) != 1:
        detail = f"ids has {len(lod)} levels of LoD, but must be a LoDTensor with one"
        raise refusal(OP, "one_level", detail)
    if not is_float(table) or cnp.PyArray_ITEMSIZE(table) == 2:
        raise refusal(OP, "dtype", f"weight is {table.descr}, but must be float32 or float64")
    if not is_signed(ids, 8):
        raise refusal(OP, "ids_dtype", wrong_integers("ids", ids.descr, "int64"))
    return check_rows(OP, ids, last_offset(OP, lod, 0), 0)


cdef void pool_part "pool_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    if job.table.itemsize == 4:
        pool(job, <any_float*>job.table.data, part, parts)
    else:
        pool(job, <any_double*>job.table.data, part, parts)


cdef inline void pool(Job* job, float_t* table, int part, int parts) noexcept nogil:
    """A batch of ids runs on from sequence to sequence, so that short ones are prefetched too."""
    cdef Py_ssize_t sequence = first_of_part(job.bounds, part, parts)
    cdef Py_ssize_t sequences = first_of_part(job.bounds, part + 1, parts) - sequence
    cdef const int64_t* bounds = <int64_t*>cut(job.bounds, sequence, sequences + 1)
    cdef Py_ssize_t width = job.width, slots = job.slots, row_items = slots * width
    cdef float_t* sums = <float_t*>cut(job.sums, sequence * row_items, sequences * row_items)
    cdef Py_ssize_t first = bounds[0] * slots, stop = bounds[sequences] * slots
    cdef Py_ssize_t[BATCH] offsets
    cdef Bag bag = Bag(job.table, width, slots, NULL, 0, 0)
    cdef Py_ssize_t count, done, slot, next_slot = 0
    memset(sums, 0, sequences * row_items * sizeof(float_t))
    while first < stop:
        count, done = min(<Py_ssize_t>BATCH, stop - first), 0
        if not find_offsets(&job.ids, first, count, offsets, &job.bad[part]):
            return
        while done < count:
            while first + done == bounds[1] * slots:
                bounds, sums = bounds + 1, sums + row_items
            bag.offsets, bag.known = offsets + done, count - done
            bag.count = min(count, bounds[1] * slots - first) - done
            done += bag.count
            slot = next_slot
            for _ in range(min(slots, bag.count)):
                add_bag(sums + slot * width, bag)
                bag.offsets, bag.count, bag.known = bag.offsets + 1, bag.count - 1, bag.known - 1
                slot = 0 if slot + 1 == slots else slot + 1
            next_slot = 0 if first + done == bounds[1] * slots else (first + done) % slots
        first += count


cdef inline void add_bag(float_t* sums, Bag bag) noexcept nogil:
    cdef Py_ssize_t line = CACHE_LINE // sizeof(float_t), column = 0
    while column + 4 * line <= bag.width:
        add_strip(sums, bag, column, 4 * line)
        column += 4 * line
    while column + line <= bag.width:
        add_strip(sums, bag, column, line)
        column += line
    if column + line // 2 <= bag.width:
        add_strip(sums, bag, column, line // 2)
        column += line // 2
    while column < bag.width:
        add_strip(sums, bag, column, 1)
        column += 1


cdef inline void add_strip(
    float_t* sums, Bag bag, Py_ssize_t column, Py_ssize_t width
) noexcept nogil:
    """`width` is a constant, so the strip's sums stay in registers."""
    cdef float_t[CACHE_LINE] held
    cdef Py_ssize_t number = 0, i
    cdef Py_ssize_t lines = width * sizeof(float_t) // CACHE_LINE + 1  # a row seldom starts one
    cdef const float_t* row
    for i in range(width):
        held[i] = sums[column + i]
    while number < bag.count:
        if number + ROWS_AHEAD < bag.known and bag.offsets[number + ROWS_AHEAD] >= 0:
            row = <float_t*>bag.table.data + bag.offsets[number + ROWS_AHEAD] + column
            for i in range(lines):
                prefetch_far(row, i * CACHE_LINE)
        if bag.offsets[number] >= 0:
            row = <float_t*>cut(bag.table, bag.offsets[number] + column, width)
            for i in range(width):
                held[i] += row[i]
        number += bag.slots
    for i in range(width):
        sums[column + i] = held[i]
