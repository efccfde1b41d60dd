"""Takes rows by index, from a source of any strides and any dtype.

Indices are read a batch at a time, and are checked as they become offsets. The copy sees only the
value that was checked, so an index that another thread rewrites cannot lead it astray.

A row's contiguous end is a run. The source's other axes, before the indexed ones or after them,
make the places, and at each place a batch copies one run for each of its rows.
"""

cimport numpy as cnp
from cpython.pyport cimport PY_SSIZE_T_MIN
from libc.stdint cimport int64_t, uint64_t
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
    items_of,
    prefetch,
    read_once,
)
from oarlock._core.tensors cimport MAX_RANK, nbytes_of, size_of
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
from oarlock._engines.picks cimport Picks, is_short, pick
from oarlock._engines.runs cimport copy, copy_scattered, is_scattered, runs_ahead
from oarlock._engines.strided cimport Axis, packed, stage_for, unstage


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
    Lookup lookup
    Buffer indices
    cnp.npy_intp[MAX_RANK] sizes  # of the indexed axes
    cnp.npy_intp[MAX_RANK] strides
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


cdef int take_rows(
    cnp.ndarray result, cnp.ndarray source, cnp.ndarray index, Lookup lookup, BadIndex* bad
) except -1:
    """Fills `result`, or finds the first bad index. `index` is int32 or int64.

    The indices are checked even if the result is empty.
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
    if job.division != BY_ROWS and not find_offsets(&job, 0, job.rows, job.offsets, bad):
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


cdef str describe(str name, cnp.ndarray index, BadIndex bad):
    """Such as "index[1, 0] is 7"."""
    cdef Py_ssize_t rest = bad.position
    cdef list place = []
    for axis in range(index.ndim - 1, -1, -1):
        place.insert(0, str(rest % index.shape[axis]))
        rest //= index.shape[axis]
    return f"{name}[{', '.join(place)}] is {bad.value}" if place else f"{name} is {bad.value}"


cdef void plan(
    TakeJob* job, cnp.ndarray target, cnp.ndarray source, cnp.ndarray index, Lookup lookup
) noexcept:
    cdef int after = lookup.axis + lookup.depth, dim
    job.lookup, job.indices = lookup, items_of(index)
    job.target, job.source = bytes_of(target), cnp.PyArray_BYTES(source)
    for dim in range(lookup.depth):
        job.sizes[dim] = source.shape[lookup.axis + dim]
        job.strides[dim] = source.strides[lookup.axis + dim] if job.target.length else 0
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
            add_axis(job, Axis(source.shape[dim], job.row_size, source.strides[dim]))
        job.row_size *= source.shape[dim]
    cdef Py_ssize_t stride = job.rows * job.row_size
    for dim in range(lookup.axis - 1, -1, -1):
        add_axis(job, Axis(source.shape[dim], stride, source.strides[dim]))
        stride *= source.shape[dim]


cdef void add_axis(TakeJob* job, Axis axis) noexcept:
    if axis.size == 1:
        return
    cdef Axis* inner = &job.axes[max(job.rank - 1, 0)]
    job.places *= axis.size
    if (
        job.rank
        and axis.target_stride == inner.size * inner.target_stride
        and axis.source_stride == inner.size * inner.source_stride
    ):
        inner.size *= axis.size
    else:
        job.axes[job.rank] = axis
        job.rank += 1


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
    if job.rank == 0 or job.lookup.depth != 1 or job.run_size != job.row_size:
        return 0
    cdef Py_ssize_t span = job.sizes[0] * job.strides[0]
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
        elif not find_offsets(job, rows.first, count, offsets, &job.bad[part]):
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
        if not find_offsets(job, rows.first, count, offsets, &job.bad[part]):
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
        job.places == job.lookup.depth == 1
        and job.division == BY_ROWS
        and job.lookup.padding == NO_PADDING
        and is_short(job.run_size)
    )


cdef inline bint take_directly(
    const TakeJob* job, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """False at an index that is negative or too large. The batch then goes the usual way."""
    cdef Py_ssize_t size = job.run_size
    cdef char* indices = cut(job.indices, first, count)
    cdef char* target = cut(job.target, first * size, count * size)
    cdef Picks picks = Picks(target, size, job.source, count, size, job.sizes[0], job.strides[0])
    if OARLOCK_CHECKED and job.sizes[0]:  # any row from the first to the last may be read
        cut(job.extent, job.source - job.extent.data, size)
        cut(job.extent, job.source - job.extent.data + (job.sizes[0] - 1) * job.strides[0], size)
    if job.indices.itemsize == 8:
        return pick(picks, <any_int64*>indices, True)
    return pick(picks, <any_int32*>indices, True)


cdef inline bint find_offsets(
    const TakeJob* job, Py_ssize_t first, Py_ssize_t count, Py_ssize_t* offsets, BadIndex* bad
) noexcept nogil:
    """Where `count` rows lie in the source, or PY_SSIZE_T_MIN for padding. False on a bad index."""
    cdef Py_ssize_t itemsize = job.indices.itemsize
    if job.lookup.depth == 1 and itemsize == 8:
        return read_indices(job, first, count, offsets, bad, 1, 8)
    if job.lookup.depth == 1:
        return read_indices(job, first, count, offsets, bad, 1, 4)
    if job.lookup.depth == 2:
        return read_indices(job, first, count, offsets, bad, 2, itemsize)
    return read_indices(job, first, count, offsets, bad, job.lookup.depth, itemsize)


cdef inline bint read_indices(
    const TakeJob* job,
    Py_ssize_t first,
    Py_ssize_t count,
    Py_ssize_t* offsets,
    BadIndex* bad,
    int depth,
    Py_ssize_t itemsize,
) noexcept nogil:
    cdef const char* at = cut(job.indices, first * depth, count * depth)
    cdef Lookup lookup = job.lookup
    cdef Py_ssize_t row, offset
    cdef int64_t value, counted
    cdef int dim
    for row in range(count):
        offset = 0
        for dim in range(depth):
            value = read_once(<any_int64*>at) if itemsize == 8 else read_once(<any_int32*>at)
            at += itemsize
            counted = value + job.sizes[dim] if value < 0 and lookup.from_end else value
            if depth == 1 and value == lookup.padding and value != NO_PADDING:
                offset = PY_SSIZE_T_MIN
            elif <uint64_t>counted < <uint64_t>job.sizes[dim]:
                offset += counted * job.strides[dim]
            else:
                bad[0] = BadIndex((first + row) * depth + dim, value)
                return False
        offsets[row] = offset
    return True


cdef inline void copy_batch(
    const TakeJob* job,
    Py_ssize_t first,
    Py_ssize_t count,
    const Py_ssize_t* offsets,
    Range places,
    Range piece,
) noexcept nogil:
    """Copies a piece of each row's run at each place, counting the places as an odometer does."""
    cdef char* target = job.target.data + first * job.row_size + piece.first
    cdef const char* source = job.source + piece.first
    cdef Py_ssize_t size = piece.stop - piece.first, rest = places.first
    cdef Py_ssize_t left = places.stop - places.first, at
    cdef Py_ssize_t[MAX_RANK] index
    cdef const Axis* axes = &job.axes[0]
    cdef int axis
    for axis in range(job.rank):
        index[axis] = 0
        if rest:
            index[axis], rest = rest % axes[axis].size, rest // axes[axis].size
            target += index[axis] * axes[axis].target_stride
            source += index[axis] * axes[axis].source_stride
    while True:
        if OARLOCK_CHECKED:
            check_runs(job, target, source, offsets, count, size)
        if job.span and left > 1:
            for at in range(0, job.span, 64):
                prefetch(source, axes[0].source_stride + at)
        copy_rows(job, target, source, offsets, count, size)
        left -= 1
        if left == 0:
            return
        axis = 0
        while index[axis] == axes[axis].size - 1:
            target -= index[axis] * axes[axis].target_stride
            source -= index[axis] * axes[axis].source_stride
            index[axis] = 0
            axis += 1
        index[axis] += 1
        target += axes[axis].target_stride
        source += axes[axis].source_stride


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
    if job.lookup.padding == NO_PADDING and is_short(size):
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
