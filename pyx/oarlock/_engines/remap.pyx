"""A copy in which each place along each axis of the result comes from a place that a map names."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

from oarlock._core.memory cimport CACHED, Buffer, any_uint16, any_uint32, bytes_of, cut, item_t
from oarlock._core.tensors cimport MAX_RANK, nbytes_of, size_of
from oarlock._core.threads cimport Task, has_avx2, parts_for, run, share
from oarlock._engines.runs cimport copy, repeat_item
from oarlock._engines.strided cimport broadcast_into, packed


cdef extern from *:
    "VECTORISED(copy_rows)"
    Task copy_rows_for(bint avx2)

cnp.import_array()

cdef struct Job:
    Buffer target
    Buffer source
    const Map* maps
    const cnp.npy_intp* strides  # of the source
    int last  # the last axis that is not copied as it is
    Py_ssize_t run_size  # bytes at each place along it
    Py_ssize_t rows
    const char* filler
    Py_ssize_t itemsize


cdef cnp.ndarray remap(cnp.ndarray result, cnp.ndarray x, const Map* maps, cnp.ndarray filler):
    """Fills `result`, which has items. `maps` has one for each axis. `filler` may be None."""
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef int last = x.ndim - 1, dim
    cdef Py_ssize_t itemsize = cnp.PyArray_ITEMSIZE(x), run_size = itemsize, stride = itemsize
    if size_of(x) == 0:
        return broadcast_into(result, filler, False)
    while last >= 0 and maps[last].count == maps[last].size == x.shape[last]:
        run_size *= x.shape[last]
        last -= 1
    if last < 0 or itemsize == 0:
        return broadcast_into(result, x, False) if itemsize else result
    x = packed(x)
    for dim in range(x.ndim - 1, -1, -1):
        strides[dim], stride = stride, stride * x.shape[dim]
    cdef Py_ssize_t work = nbytes_of(result) + nbytes_of(x)
    cdef Py_ssize_t rows = nbytes_of(result) // (run_size * maps[last].size)
    cdef const char* item = NULL if filler is None else filler.data
    cdef Job job = Job(
        bytes_of(result), bytes_of(x), maps, &strides[0], last, run_size, rows, item, itemsize
    )
    run(copy_rows_for(has_avx2()), &job, parts_for(work, rows), work)
    return result


cdef inline Py_ssize_t source_of(const Map* along, Py_ssize_t place) noexcept nogil:
    """Or -1, for the filler."""
    if along.before <= place < along.before + along.count:
        return along.start + place - along.before
    if not along.table:
        return -1
    return along.table[place if place < along.before else place - along.count]


cdef void copy_rows "copy_rows"(void* shared, int part, int parts) noexcept nogil:
    """Only at each new plane are the outer axes worked out."""
    cdef Job job = (<Job*>shared)[0]
    cdef Map along = job.maps[job.last], across = Map(1, 0, 1, 0, NULL)
    cdef Py_ssize_t row = share(job.rows, part, parts), stop = share(job.rows, part + 1, parts)
    cdef Py_ssize_t size = job.run_size * along.size, stride = 0, previous = -1
    cdef Py_ssize_t plane, offset, place, first, count, i
    if job.last:
        across, stride = job.maps[job.last - 1], job.strides[job.last - 1]
    while row < stop:
        plane, first = plane_offset(&job, row // across.size), row % across.size
        count = min(across.size - first, stop - row)
        target = cut(job.target, row * size, count * size)
        for i in range(first, first + count):
            place = source_of(&across, i)
            offset = -1 if place < 0 or plane < 0 else plane + place * stride
            if offset < 0:
                repeat_item(target, job.filler, job.itemsize, size)
            elif offset == previous:
                copy(target, target - size, size, CACHED)
            else:
                copy_row(job, along, target, offset)
            target, previous = target + size, offset
        row += count


cdef inline Py_ssize_t plane_offset(const Job* job, Py_ssize_t plane) noexcept nogil:
    """Or -1, for the filler."""
    cdef Py_ssize_t offset = 0, place
    cdef int dim
    for dim in range(job.last - 2, -1, -1):
        place = source_of(&job.maps[dim], plane % job.maps[dim].size)
        plane //= job.maps[dim].size
        if place < 0:
            return -1
        offset += place * job.strides[dim]
    return offset


cdef inline void copy_row(Job job, Map along, char* target, Py_ssize_t offset) noexcept nogil:
    cdef Py_ssize_t size = job.run_size, after = along.size - along.before - along.count
    cdef char* tail = target + (along.before + along.count) * size
    source = cut(job.source, offset + along.start * size, along.count * size)
    copy(target + along.before * size, source, along.count * size, CACHED)
    if along.before:
        fill_border(job, target, offset, along.table, 0, along.before)
    if after:
        fill_border(job, tail, offset, along.table, along.before, after)


cdef inline void fill_border(
    Job job, char* target, Py_ssize_t offset, const int64_t* table, Py_ssize_t first,
    Py_ssize_t count
) noexcept nogil:
    if table:
        look_up(target, job.source.data + offset, table + first, count, job.run_size)
    else:
        repeat_item(target, job.filler, job.itemsize, count * job.run_size)


cdef inline void look_up(
    char* target, const char* source, const int64_t* places, Py_ssize_t count, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    if size == 1:
        look_up_items(<uint8_t*>target, source, places, count)
    elif size == 2:
        look_up_items(<any_uint16*>target, source, places, count)
    elif size == 4:
        look_up_items(<any_uint32*>target, source, places, count)
    else:
        for i in range(count):
            copy(target + i * size, source + places[i] * size, size, CACHED)


cdef inline void look_up_items(
    item_t* target, const char* source, const int64_t* places, Py_ssize_t count
) noexcept nogil:
    """Four at a time, since the loop around a single item costs as much as its copy."""
    cdef Py_ssize_t i
    while count >= 4:
        for i in range(4):
            target[i] = (<const item_t*>source)[places[i]]
        target, places, count = target + 4, places + 4, count - 4
    for i in range(count):
        target[i] = (<const item_t*>source)[places[i]]
