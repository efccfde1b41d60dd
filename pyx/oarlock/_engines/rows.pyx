"""Takes rows by index, from a source of any strides and any dtype.

Indices are read a batch at a time, and the copy sees only the offsets that were checked.

A row's contiguous end is a run. The source's other axes, before the indexed ones or after them,
make the places, and at each place a batch copies one run for each of its rows.
"""

cimport numpy as cnp
from cpython.pyport cimport PY_SSIZE_T_MIN
from libc.string cimport memset

from oarlock._core.blocks cimport is_reused
from oarlock._core.memory cimport (
    BLOCK,
    CACHED,
    OARLOCK_CHECKED,
    Buffer,
    Locality,
    any_int32,
    any_int64,
    bytes_of,
    cut,
    prefetch,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, size_of
from oarlock._core.threads cimport (
    MAX_THREADS,
    Task,
    exceeds_cache,
    has_avx2,
    locality_of,
    parts_for,
    run,
    share,
)
from oarlock._engines.axes cimport Axis, Odometer, Offsets, add_axis, advance, seek
from oarlock._engines.indices cimport (
    NO_PADDING,
    BadIndex,
    Indices,
    Lookup,
    check_index_dtype,
    find_offsets,
    open_indices,
    why_outside,
)
from oarlock._engines.picks cimport Picks, is_short, pick
from oarlock._engines.runs cimport copy, copy_scattered, is_scattered, runs_ahead
from oarlock._engines.strided cimport packed, stage_for, unstage

from oarlock._core.errors import refusal


cdef extern from *:
    "VECTORISED(take_part) VECTORISED(take_far_part)"
    Task take_part_for(bint avx2)
    Task take_far_part_for(bint avx2)

cnp.import_array()

cdef enum:
    BATCH = 1024  # rows
    SCATTERED_BATCH = 32  # rows of several runs, which stay in the cache from one run to the next
    ROWS_AHEAD = 16  # by which a prefetch leads the copy
    SHORT_RUN = 256  # bytes up to which the CPU does not learn to fetch a run's rest by itself
    EVEN_SHARE = 8  # things for each thread, from which the shares are nearly equal

cdef enum Division:  # what the threads divide among them
    BY_ROWS
    BY_PLACES
    BY_BYTES

cdef struct TakeJob:
    Indices indices
    Buffer target
    const char* source
    Buffer extent  # the bytes from the source's lowest item to its highest, for the checked build
    Py_ssize_t rows
    Py_ssize_t row_size  # in bytes
    Py_ssize_t run_size
    Py_ssize_t places
    Axis[MAX_RANK] axes  # of the places: merged, and innermost first
    int rank
    Division division
    Locality locality
    Py_ssize_t span  # bytes to prefetch at each place
    Py_ssize_t[BATCH] offsets  # of all rows, unless the division is BY_ROWS
    BadIndex[MAX_THREADS] bad  # the first in each part

cdef struct Range:
    Py_ssize_t first
    Py_ssize_t stop


cdef cnp.ndarray gathered(
    str op,
    cnp.ndarray x,
    cnp.ndarray index,
    Lookup lookup,
    int rank,
    const cnp.npy_intp* shape,
    out,
    error_type,
):
    """A new result with the slices of `x` that `index` names, or the refusal of a bad index.

    op: the operator, which has the rules index_dtype, index_in_range and unused_index_in_range.
    x, index: of any dtype and layout. `lookup` must name axes that `x` has.
    rank, shape: the axes that take the place of the indexed ones in the result. Together they
        count the rows that `index` names.
    out: the caller's `out`, or None.
    error_type: what an index out of range raises.
    """
    check_index_dtype(op, index)
    cdef cnp.npy_intp[2 * MAX_RANK] sizes
    cdef int added = rank - lookup.depth, axis
    for axis in range(x.ndim + added):
        if axis < lookup.axis:
            sizes[axis] = x.shape[axis]
        elif axis < lookup.axis + rank:
            sizes[axis] = shape[axis - lookup.axis]
        else:
            sizes[axis] = x.shape[axis - added]
    result = new_result(op, x.ndim + added, sizes, dtype_of(x), out, (x, index))
    cdef BadIndex bad
    take_rows(result, x, index, lookup, &bad)
    if bad.position < 0:
        return result
    rule = "index_in_range" if size_of(result) else "unused_index_in_range"
    raise refusal(op, rule, why_outside(x, index, lookup, bad), error_type)


cdef int take_rows(
    cnp.ndarray result, cnp.ndarray source, cnp.ndarray index, Lookup lookup, BadIndex* bad
) except -1:
    """Fills `result`, or finds the first bad index, which it looks for even if that is empty.

    result: OUT, C-contiguous: the shape of `source`, with other axes for the indexed ones.
    source: of the result's dtype, in any layout and byte order.
    index: int32 or int64 in any layout, with `lookup.depth` items for each row.
    bad: OUT. Its position is -1 if all is well.
    """
    cdef TakeJob job
    bad.position = -1
    if nbytes_of(result) == 0 and size_of(index) == 0:
        return 0
    index = packed(index)
    cdef cnp.ndarray stage = stage_for(result, source)
    plan(&job, stage, source, index, lookup)
    cdef Py_ssize_t work = 2 * job.target.length + nbytes_of(index)
    cdef int parts = parts_for(work, max(job.rows, job.places, job.run_size)), part
    job.division = division_for(&job, parts)
    if job.division != BY_ROWS and not find_offsets(&job.indices, 0, job.rows, job.offsets, bad):
        return 0
    for part in range(parts):
        job.bad[part].position = -1
    job.locality = locality_of(work, is_reused(stage))
    job.span = dense_span(&job)
    if is_far(&job, source):
        run(take_far_part_for(has_avx2()), &job, parts, work)
    else:
        run(take_part_for(has_avx2()), &job, parts, work)
    for part in range(parts):
        if job.bad[part].position >= 0:
            bad[0] = job.bad[part]
            return 0
    return unstage(result, stage)


cdef void plan(
    TakeJob* job, cnp.ndarray target, cnp.ndarray source, cnp.ndarray index, Lookup lookup
) noexcept:
    cdef int after = lookup.axis + lookup.depth, dim
    job.target, job.source = bytes_of(target), cnp.PyArray_BYTES(source)
    open_indices(&job.indices, index, source, lookup, job.target.length > 0)
    job.rows = 1
    for dim in range(lookup.axis, target.ndim - (source.ndim - after)):
        job.rows *= target.shape[dim]
    job.rank = job.places = job.row_size = job.run_size = 0
    if job.target.length == 0:
        return
    if OARLOCK_CHECKED:
        job.extent = extent_of(source)
    job.places = 1
    job.row_size = job.run_size = cnp.PyArray_ITEMSIZE(source)
    for dim in range(source.ndim - 1, after - 1, -1):
        if job.rank == 0 and source.strides[dim] == job.run_size:
            job.run_size *= source.shape[dim]
        else:
            add_places(job, Axis(source.shape[dim], job.row_size, source.strides[dim]))
        job.row_size *= source.shape[dim]
    cdef Py_ssize_t stride = job.rows * job.row_size
    for dim in range(lookup.axis - 1, -1, -1):
        add_places(job, Axis(source.shape[dim], stride, source.strides[dim]))
        stride *= source.shape[dim]


cdef inline void add_places(TakeJob* job, Axis axis) noexcept:
    job.places *= axis.size
    job.rank = add_axis(job.axes, job.rank, axis)


cdef Buffer extent_of(cnp.ndarray array) noexcept:
    cdef Buffer extent = Buffer(cnp.PyArray_BYTES(array), cnp.PyArray_ITEMSIZE(array), 1)
    cdef Py_ssize_t span
    for dim in range(array.ndim):
        span = (array.shape[dim] - 1) * array.strides[dim]
        extent.data += min(span, 0)
        extent.length += max(span, -span)
    return extent


cdef Division division_for(const TakeJob* job, int parts) noexcept:
    """Threads that share rows need the offsets beforehand, and there is room for one batch."""
    if parts == 1 or job.rows > BATCH or job.places == 0:
        return BY_ROWS
    if job.places * job.run_size >= EVEN_SHARE * parts * job.row_size:  # before the indexed axes
        return BY_PLACES
    if job.rows >= EVEN_SHARE * parts:
        return BY_ROWS
    return BY_PLACES if job.places > job.run_size else BY_BYTES


cdef inline bint is_far(const TakeJob* job, cnp.ndarray source) noexcept:
    """Whether these are short, whole rows, read at random from beyond the nearest caches."""
    if job.division != BY_ROWS or job.places != 1 or not 16 < job.run_size <= SHORT_RUN:
        return False
    return exceeds_cache(8 * min(nbytes_of(source), 1 << 40))


cdef inline Py_ssize_t dense_span(const TakeJob* job) noexcept:
    """The bytes that one place's rows lie in, if they touch most of its lines; otherwise 0.

    The CPU does not foresee such lines, since they are read in no order.
    """
    if job.rank == 0 or job.indices.lookup.depth != 1 or job.run_size != job.row_size:
        return 0
    cdef Py_ssize_t span = job.indices.sizes[0] * job.indices.strides[0]
    return span if job.run_size < 64 and 256 <= span <= min(job.rows * 64, <Py_ssize_t>BLOCK) else 0


cdef inline Range range_of(Py_ssize_t total, bint divided, int part, int parts) noexcept nogil:
    if divided:
        return Range(share(total, part, parts), share(total, part + 1, parts))
    return Range(0, total)


cdef void take_part "take_part"(void* shared, int part, int parts) noexcept nogil:
    cdef TakeJob* job = <TakeJob*>shared
    cdef Range rows = range_of(job.rows, job.division == BY_ROWS, part, parts)
    cdef Range places = range_of(job.places, job.division == BY_PLACES, part, parts)
    cdef Range piece = range_of(job.run_size, job.division == BY_BYTES, part, parts)
    cdef Py_ssize_t batch = BATCH if job.run_size == job.row_size else SCATTERED_BATCH, count
    cdef Py_ssize_t[BATCH] own
    cdef Py_ssize_t* offsets = own
    while rows.first < rows.stop:
        count = min(batch, rows.stop - rows.first)
        if is_direct(job) and take_directly(job, rows.first, count):
            rows.first += count
            continue
        if job.division != BY_ROWS:
            offsets = &job.offsets[rows.first]
        elif not find_offsets(&job.indices, rows.first, count, offsets, &job.bad[part]):
            return
        if places.first < places.stop:
            copy_batch(job, rows.first, count, offsets, places, piece)
        rows.first += count


cdef void take_far_part "take_far_part"(void* shared, int part, int parts) noexcept nogil:
    """A task of its own: inside `take_part`, this loop takes registers from the others."""
    cdef TakeJob* job = <TakeJob*>shared
    cdef Range rows = range_of(job.rows, True, part, parts)
    cdef Py_ssize_t size = job.run_size, count, row, at
    cdef Py_ssize_t[BATCH] offsets
    cdef const char* source = job.source
    cdef char* target
    while rows.first < rows.stop:
        count = min(<Py_ssize_t>BATCH, rows.stop - rows.first)
        if not find_offsets(&job.indices, rows.first, count, offsets, &job.bad[part]):
            return
        target = cut(job.target, rows.first * size, count * size)
        if OARLOCK_CHECKED:
            check_runs(job, target, source, offsets, count, size)
        for row in range(-ROWS_AHEAD, count):
            if row + ROWS_AHEAD < count:  # a prefetch never faults, not even for a padding row
                for at in range(0, size, 64):
                    prefetch(source + at, offsets[row + ROWS_AHEAD])
                prefetch(source + size - 1, offsets[row + ROWS_AHEAD])
            if row >= 0:
                copy_row(target + row * size, source, offsets[row], size, CACHED)
        rows.first += count


cdef inline bint is_direct(const TakeJob* job) noexcept nogil:
    """Whether each index names one short run, which is copied sooner than its offset is stored."""
    return (
        job.places == job.indices.lookup.depth == 1
        and job.division == BY_ROWS
        and job.indices.lookup.padding == NO_PADDING
        and (is_short(job.run_size) or 64 < job.run_size <= 128 and job.locality == CACHED)
    )


cdef inline bint take_directly(
    const TakeJob* job, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """False at an index that is negative or too large. The batch then goes the usual way."""
    cdef Py_ssize_t size = job.run_size
    cdef char* indices = cut(job.indices.items, first, count)
    cdef char* target = cut(job.target, first * size, count * size)
    cdef Py_ssize_t rows = job.indices.sizes[0], stride = job.indices.strides[0]
    cdef Picks picks = Picks(target, size, job.source, count, size, rows, stride)
    if OARLOCK_CHECKED and rows:  # any row from the first to the last may be read
        cut(job.extent, job.source - job.extent.data, size)
        cut(job.extent, job.source - job.extent.data + (rows - 1) * stride, size)
    if job.indices.items.itemsize == 8:
        return pick(picks, <any_int64*>indices, True)
    return pick(picks, <any_int32*>indices, True)


cdef inline void copy_batch(
    const TakeJob* job,
    Py_ssize_t first,
    Py_ssize_t count,
    const Py_ssize_t* offsets,
    Range places,
    Range piece,
) noexcept nogil:
    """Copies a piece of each row's run at each place."""
    cdef Py_ssize_t size = piece.stop - piece.first, left = places.stop - places.first, line
    cdef Py_ssize_t[MAX_RANK] index
    cdef Odometer counter = Odometer(&job.axes[0], &index[0], 0, job.rank, 1)
    cdef Offsets at = Offsets(0, 0)
    cdef char* first_target = job.target.data + first * job.row_size + piece.first
    cdef const char* first_source = job.source + piece.first
    seek(counter, places.first, &at)
    while True:
        target, source = first_target + at.target, first_source + at.source
        if OARLOCK_CHECKED:
            check_runs(job, target, source, offsets, count, size)
        if job.span and left > 1:
            for line in range(0, job.span, 64):
                prefetch(source, job.axes[0].source_stride + line)
        copy_rows(job, target, source, offsets, count, size)
        left -= 1
        if left == 0:
            return
        advance(counter, &at)


cdef inline void check_runs(
    const TakeJob* job,
    const char* target,
    const char* source,
    const Py_ssize_t* offsets,
    Py_ssize_t count,
    Py_ssize_t size,
) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(count):
        cut(job.target, target - job.target.data + row * job.row_size, size)
        if offsets[row] != PY_SSIZE_T_MIN:
            cut(job.extent, source - job.extent.data + offsets[row], size)


cdef inline void copy_rows(
    const TakeJob* job,
    char* target,
    const char* source,
    const Py_ssize_t* offsets,
    Py_ssize_t count,
    Py_ssize_t size,
) noexcept nogil:
    cdef Py_ssize_t stride = job.row_size, row = 0, ahead
    if job.indices.lookup.padding == NO_PADDING and is_short(size):
        pick(Picks(target, stride, source, count, size, 0, 1), <any_int64*>offsets, False)
        return
    if is_scattered(size, job.locality):
        ahead = runs_ahead(size, job.locality)
        while row + ahead < count:
            if PY_SSIZE_T_MIN in (offsets[row], offsets[row + ahead]):
                copy_row(target + row * stride, source, offsets[row], size, CACHED)
            else:
                copy_scattered(
                    target + row * stride,
                    source + offsets[row],
                    size,
                    offsets[row + ahead] - offsets[row],
                    job.locality,
                )
            row += 1
    for row in range(row, count):
        copy_row(target + row * stride, source, offsets[row], size, job.locality)


cdef inline void copy_row(
    char* target, const char* source, Py_ssize_t offset, Py_ssize_t size, Locality locality
) noexcept nogil:
    if offset == PY_SSIZE_T_MIN:
        memset(target, 0, size)
    else:
        copy(target, source + offset, size, locality)
