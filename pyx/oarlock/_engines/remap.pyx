"""A copy in which each place along each axis of the result comes from a place that a map names."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t

from oarlock._core.memory cimport CACHED, Buffer, any_uint16, any_uint32, bytes_of, cut, item_t
from oarlock._core.tensors cimport MAX_RANK, nbytes_of, size_of
from oarlock._core.threads cimport parts_for, run, share
from oarlock._engines.runs cimport copy, repeat_item
from oarlock._engines.strided cimport broadcast_into, packed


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
    run(copy_rows, &job, parts_for(work, rows), work)
    return result


cdef inline Py_ssize_t source_of(const Map* along, Py_ssize_t place) noexcept nogil:
    """Or -1, for the filler."""
    if along.before <= place < along.before + along.count:
        return along.start + place - along.before
    if not along.table:
        return -1
    return along.table[place if place < along.before else place - along.count]


cdef void copy_rows(void* shared, int part, int parts) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t[MAX_RANK] index
    cdef Py_ssize_t row = share(job.rows, part, parts), rest = row, previous = -1, offset, place
    cdef Py_ssize_t size = job.run_size * job.maps[job.last].size
    cdef int dim
    for dim in range(job.last - 1, -1, -1):
        index[dim], rest = rest % job.maps[dim].size, rest // job.maps[dim].size
    for row in range(row, share(job.rows, part + 1, parts)):
        target, offset = cut(job.target, row * size, size), 0
        for dim in range(job.last):
            place = source_of(&job.maps[dim], index[dim])
            offset = -1 if place < 0 or offset < 0 else offset + place * job.strides[dim]
        if offset < 0:
            repeat_item(target, job.filler, job.itemsize, size)
        elif offset == previous:
            copy(target, target - size, size, CACHED)
        else:
            copy_row(job, target, offset)
        previous = offset
        for dim in range(job.last - 1, -1, -1):
            index[dim] = index[dim] + 1 if index[dim] + 1 < job.maps[dim].size else 0
            if index[dim]:
                break


cdef inline void copy_row(const Job* job, char* target, Py_ssize_t offset) noexcept nogil:
    cdef Map along = job.maps[job.last]
    cdef Py_ssize_t size = job.run_size, after = along.size - along.before - along.count
    cdef char* tail = target + (along.before + along.count) * size
    source = cut(job.source, offset + along.start * size, along.count * size)
    copy(target + along.before * size, source, along.count * size, CACHED)
    if along.table:
        look_up(target, job.source.data + offset, along.table, along.before, size)
        look_up(tail, job.source.data + offset, along.table + along.before, after, size)
    else:
        repeat_item(target, job.filler, job.itemsize, along.before * size)
        repeat_item(tail, job.filler, job.itemsize, after * size)


cdef void look_up(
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
    cdef Py_ssize_t i
    for i in range(count):
        target[i] = (<const item_t*>source)[places[i]]
