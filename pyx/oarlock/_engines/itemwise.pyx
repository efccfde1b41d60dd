"""Item-by-item work on up to three tensors, which broadcast to the result's shape.

An operator's loop sees only blocks of packed items. An input that repeats is laid out on a stage.
"""

cimport numpy as cnp
from libc.stdint cimport uintptr_t

from oarlock._core.kinds cimport Kind
from oarlock._core.memory cimport BLOCK, CACHE_LINE, CACHED, Buffer, cut, items_of
from oarlock._core.results cimport new_array, new_result
from oarlock._core.tensors cimport (
    MAX_RANK,
    broadcast_strides,
    dtype_of,
    is_native_scalar,
    nbytes_of,
    same_dtype,
    shape_of,
)
from oarlock._core.threads cimport Loop, Task, has_avx2, parts_for, run, share
from oarlock._engines.axes cimport Axis, Odometer, Offsets, add_axis, advance, seek
from oarlock._engines.runs cimport copy, repeat_item
from oarlock._engines.strided cimport broadcast_into, packed

from oarlock._core.errors import conversion, refusal

cdef extern from *:
    "VECTORISED(run_part)"
    Task run_part_for(bint avx2)

cnp.import_array()

cdef enum:
    LONG_ROW = 2048  # bytes from which a row is worth a block of its own

cdef struct Source:
    Buffer bytes
    Py_ssize_t itemsize
    Axis[MAX_RANK] axes  # merged. Along the first it is packed, or does not move
    int rank

cdef struct Stage:
    char[BLOCK + CACHE_LINE] room
    Py_ssize_t start  # in the source, of the one item or row that it repeats
    Py_ssize_t count  # of its items, or 0 if they are no such repeat

cdef struct Job:
    Loop loop
    Buffer target
    Source[3] sources
    int count
    Py_ssize_t most  # items in a block
    Py_ssize_t row  # items that no block reaches across, or 0
    Kind kind
    int choice


cdef int common_shape(str op, cnp.ndarray x, cnp.ndarray y, cnp.npy_intp* shape) except -1:
    """Fills `shape` and returns its rank, under the rule `shapes_broadcast`."""
    cdef int rank = max(x.ndim, y.ndim), back
    cdef Py_ssize_t one, other
    for back in range(1, rank + 1):
        one = x.shape[x.ndim - back] if back <= x.ndim else 1
        other = y.shape[y.ndim - back] if back <= y.ndim else 1
        if one != other and one != 1 and other != 1:
            detail = f"the shapes {shape_of(x)} and {shape_of(y)} differ on axis {-back}"
            raise refusal(op, "shapes_broadcast", f"{detail}, and neither has size 1 there")
        shape[rank - back] = other if one == 1 else one
    return rank


cdef cnp.ndarray result_of_pair(str op, cnp.ndarray x, cnp.ndarray y, cnp.dtype dtype, out):
    cdef cnp.npy_intp[MAX_RANK] shape
    check_pair(op, x, y)
    return new_result(op, common_shape(op, x, y, shape), shape, dtype, out, (x, y))


cdef int check_pair(str op, cnp.ndarray x, cnp.ndarray y) except -1:
    if not same_dtype(x, y):
        detail = f"y is {y.descr}, but x is {x.descr}: use {conversion('y', dtype_of(x))}"
        raise refusal(op, "same_dtype", detail)
    return 0


cdef cnp.ndarray run_itemwise(Loop loop, cnp.ndarray result, tuple inputs, Kind kind, int choice):
    """Fills `result` and returns it. `loop` gets each `Block`, with this `kind` and `choice`."""
    cdef Job job
    cdef Py_ssize_t widest = 1, work = nbytes_of(result)
    cdef cnp.ndarray given, x
    cdef tuple copies = ()
    if work == 0:
        return result
    if len(inputs) > 1 and are_transposed(inputs, result):  # then only the result is rearranged
        x = result.T
        x = new_array(x.ndim, x.shape, x.descr)
        run_itemwise(loop, x, tuple([each.T for each in inputs]), kind, choice)
        return broadcast_into(result, x.T, False)
    job.loop, job.target, job.count, job.kind, job.choice = loop, items_of(result), 0, kind, choice
    for given in inputs:
        x = given
        if not (is_native_scalar(x) and open_source(&job.sources[job.count], x, result)):
            x = packed(without_repeats(x))
            copies += (x,)
            open_source(&job.sources[job.count], x, result)
        widest, work = max(widest, cnp.PyArray_ITEMSIZE(x)), work + nbytes_of(x)
        job.count += 1
    plan_blocks(&job, widest)
    run(run_part_for(has_avx2()), &job, parts_for(work, job.target.length), work)
    return result


cdef void plan_blocks(Job* job, Py_ssize_t widest) noexcept:
    """A block is a piece of one long row, or else whole rows, so that its stage can be reused."""
    cdef Py_ssize_t row = job.target.length
    for n in range(job.count):
        if job.sources[n].rank > 1:
            row = min(row, job.sources[n].axes[0].size)
    job.most, job.row = BLOCK if widest == 1 else max(BLOCK // max(widest, 4), 1), 0
    if row < job.target.length and row * widest >= LONG_ROW:
        job.row = row
    elif row < job.target.length:
        job.most = max(job.most // 2 // row, 1) * row  # the stage too must stay in the cache


cdef bint are_transposed(tuple inputs, cnp.ndarray result) noexcept:
    cdef cnp.ndarray x
    for x in inputs:
        if cnp.PyArray_IS_C_CONTIGUOUS(x) or not cnp.PyArray_IS_F_CONTIGUOUS(x):
            return False
        if x.ndim != result.ndim:
            return False
    return True


cdef cnp.ndarray without_repeats(cnp.ndarray x):
    return x[tuple([slice(None if x.strides[axis] else 1) for axis in range(x.ndim)]) + (...,)]


cdef bint open_source(Source* source, cnp.ndarray x, cnp.ndarray result) noexcept:
    """False if it must be packed first."""
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef int dim
    broadcast_strides(x, result.ndim, strides)
    source.itemsize, source.rank = cnp.PyArray_ITEMSIZE(x), 0
    source.bytes = Buffer(x.data, source.itemsize, 1)
    source.axes[0] = Axis(1, 0, 0)
    for dim in range(result.ndim - 1, -1, -1):
        if strides[dim] < 0:
            return False
        source.bytes.length += (result.shape[dim] - 1) * strides[dim]
        source.rank = add_axis(source.axes, source.rank, Axis(result.shape[dim], 0, strides[dim]))
    return source.axes[0].source_stride in (0, source.itemsize)


cdef void run_part "run_part"(void* shared, int part, int parts) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.target.length, part, parts)
    cdef Py_ssize_t stop = share(job.target.length, part + 1, parts)
    cdef Stage[3] stages
    cdef Block block
    cdef int n
    block.kind, block.choice, block.itemsize = job.kind, job.choice, job.target.itemsize
    for n in range(job.count):
        stages[n].count = 0
    cdef Py_ssize_t most = job.most
    if stop - first > 2 * most and not job.row:
        most = items_to_line(job, first) or most
    while first < stop:
        block.count, most = min(most, stop - first), job.most
        if job.row:
            block.count = min(block.count, job.row - first % job.row)
        for n in range(job.count):
            block.sources[n] = items_at(&job.sources[n], &stages[n], first, block.count)
        block.target = cut(job.target, first, block.count)
        job.loop(&block)
        first += block.count


cdef inline Py_ssize_t items_to_line(const Job* job, Py_ssize_t first) noexcept nogil:
    """After so many, vectors of the widest tensor no longer straddle two cache lines."""
    cdef const char* start = job.target.data
    cdef Py_ssize_t size = job.target.itemsize
    if job.sources[0].rank == 1 and job.sources[0].axes[0].source_stride > size:
        start, size = job.sources[0].bytes.data, job.sources[0].itemsize
    return (-(<uintptr_t>start + first * size) & (CACHE_LINE - 1)) // size


cdef inline const char* items_at(
    const Source* source, Stage* stage, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """Those for these positions of the result, packed: where they lie, or else on the stage."""
    cdef Py_ssize_t[MAX_RANK] index
    cdef Axis row = source.axes[0]
    cdef Py_ssize_t itemsize = source.itemsize, column = first, left = count, taken, start
    cdef Offsets at = Offsets(0, 0)
    cdef Odometer rows = Odometer(&source.axes[0], &index[0], 1, source.rank, 1)
    if source.rank > 1:
        column = first % row.size
        seek(rows, first // row.size, &at)
    start = at.source + column * row.source_stride
    cdef bint repeats = column + count <= row.size
    if count == 1 or repeats and row.source_stride:
        return cut(source.bytes, start, count * itemsize)
    if not repeats and row.source_stride and not source.axes[1].source_stride:
        repeats = column + count <= (source.axes[1].size - index[1]) * row.size
    cdef char* first_item = stage.room + (-<uintptr_t>&stage.room[0] & (CACHE_LINE - 1))
    cdef char* target = first_item
    if repeats and count <= stage.count and start == stage.start:
        return first_item
    stage.start, stage.count = start, count if repeats else 0
    while left:
        taken = min(row.size - column, left)
        if row.source_stride:
            items = cut(source.bytes, at.source + column * itemsize, taken * itemsize)
            copy(target, items, taken * itemsize, CACHED)
        else:
            repeat_item(target, cut(source.bytes, at.source, itemsize), itemsize, taken * itemsize)
        target, left, column = target + taken * itemsize, left - taken, 0
        advance(rows, &at)
    return first_item
