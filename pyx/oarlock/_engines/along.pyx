"""Visits the item of `x` that each index names: along one axis its value gives the place, and along
the others its own position does. Each index is read once, and used as soon as it is checked.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.memory cimport (
    CACHE_LINE,
    CACHED,
    Buffer,
    any_double,
    any_float,
    any_int32,
    any_int64,
    any_uint32,
    any_uint64,
    cut,
    items_of,
    read_once,
    seldom,
)
from oarlock._core.tensors cimport MAX_RANK, is_float, nbytes_of, size_of
from oarlock._core.threads cimport MAX_THREADS, parts_for, run, share
from oarlock._engines.axes cimport Axis, Odometer, Offsets, add_axis, advance, seek
from oarlock._engines.indices cimport BadIndex, Lookup
from oarlock._engines.picks cimport Picks, index_t, pick
from oarlock._engines.runs cimport copy
from oarlock._engines.strided cimport packed
from oarlock._engines.writes cimport items_from

cdef extern from *:
    "__attribute__((flatten)) static void visit_part(void *, int, int);"

cnp.import_array()

cdef struct Line:  # of the index, along its innermost axis
    char* x
    Py_ssize_t start  # in `x`, where the index is 0
    Py_ssize_t step  # by which that moves along the line
    Py_ssize_t stride  # of the indexed axis
    int64_t limit
    int64_t wrap  # what a negative index is counted from
    char* own
    Py_ssize_t count

cdef struct Job:
    Action action
    bint has_floats
    Line line
    Buffer indices
    Buffer own
    Axis[MAX_RANK] axes  # of the index: merged, innermost first, and with the strides of x
    int rank
    Py_ssize_t grain  # indices that go to one thread together
    BadIndex[MAX_THREADS] bad  # the first in each part


cdef BadIndex visit(
    Action action, cnp.ndarray x, cnp.ndarray index, Lookup lookup, cnp.ndarray own
) except *:
    """Gives the first index that is out of range, or one with the position -1.

    x: native, unless it is only to LOCATE. OUT for PUT_ITEM and ADD_UP, which keep the order.
    own: packed, with an item for each index. OUT for TAKE_ITEM and LOCATE.
    """
    cdef Job job
    cdef Py_ssize_t stride, count = size_of(index), limit = x.shape[lookup.axis]
    if count == 0:
        return BadIndex(-1, 0)
    index = packed(index)
    job.action, job.has_floats, job.indices, job.own = (
        action, is_float(x), items_of(index), items_of(own)
    )
    job.line = Line(x.data, 0, 0, 0, limit, limit if lookup.from_end else 0, NULL, 0)
    job.axes[0], job.rank, job.grain = Axis(1, 0, 0), 0, 1
    for axis in range(x.ndim - 1, -1, -1):
        stride = items_from(x, axis + 1) if action == LOCATE else x.strides[axis]
        if axis == lookup.axis:
            job.line.stride, stride = stride, 0
        job.rank = add_axis(job.axes, job.rank, Axis(index.shape[axis], 0, stride))
    if action == PUT_ITEM or action == ADD_UP:  # only those that agree before the axis can meet
        job.grain = items_from(index, lookup.axis)
    cdef Py_ssize_t work = nbytes_of(own) + nbytes_of(index) + min(nbytes_of(x), CACHE_LINE * count)
    cdef int parts = parts_for(work, count // job.grain), part
    run(visit_part, &job, parts, work)
    for part in range(parts):
        if job.bad[part].position >= 0:
            return job.bad[part]
    return BadIndex(-1, 0)


cdef void visit_part "visit_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t size = job.own.itemsize
    job.bad[part].position = -1
    if job.action == TAKE_ITEM and size == 4:
        visit_lines(job, part, parts, TAKE_ITEM, 4)
    elif job.action == TAKE_ITEM and size == 8:
        visit_lines(job, part, parts, TAKE_ITEM, 8)
    elif job.action == TAKE_ITEM and size == 2:
        visit_lines(job, part, parts, TAKE_ITEM, 2)
    elif job.action == PUT_ITEM and size == 4:
        visit_lines(job, part, parts, PUT_ITEM, 4)
    elif job.action == PUT_ITEM and size == 8:
        visit_lines(job, part, parts, PUT_ITEM, 8)
    elif job.action == ADD_UP and size == 4:
        visit_lines(job, part, parts, ADD_UP, 4)
    else:
        visit_lines(job, part, parts, job.action, size)


cdef inline void visit_lines(
    Job* job, int part, int parts, Action action, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t grains = job.indices.length // job.grain
    cdef Py_ssize_t first = share(grains, part, parts) * job.grain
    cdef Py_ssize_t stop = share(grains, part + 1, parts) * job.grain
    cdef Py_ssize_t[MAX_RANK] position
    cdef Odometer lines = Odometer(&job.axes[0], &position[0], 1, job.rank, 1)
    cdef Py_ssize_t length = job.axes[0].size, column = first % length
    cdef Offsets at = Offsets(0, 0)
    cdef Line line = job.line
    cdef BadIndex bad
    line.step = job.axes[0].source_stride
    seek(lines, first // length, &at)
    while first < stop:
        line.start, line.count = at.source + column * line.step, min(stop - first, length - column)
        line.own, indices = cut(job.own, first, line.count), cut(job.indices, first, line.count)
        if job.indices.itemsize == 8:
            bad = visit_line(line, <any_int64*>indices, action, size, job.has_floats)
        else:
            bad = visit_line(line, <any_int32*>indices, action, size, job.has_floats)
        if bad.position >= 0:
            job.bad[part] = BadIndex(first + bad.position, bad.value)
            return
        first, column = first + line.count, 0
        advance(lines, &at)


cdef inline BadIndex visit_line(
    Line line, index_t* indices, Action action, Py_ssize_t size, bint has_floats
) noexcept nogil:
    """A dense row, the usual line, gets constant strides and fewer turns of the loop."""
    cdef Py_ssize_t done = 0
    cdef BadIndex bad
    if action == TAKE_ITEM and line.step == 0 and size in (2, 4, 8):
        row = Picks(line.own, size, line.x + line.start, line.count, size, line.limit, line.stride)
        if pick(row, indices, True):  # or else an index is negative, or too large
            return BadIndex(-1, 0)
    elif size == 4 and action != LOCATE and line.step == 0 and line.stride == 4:
        line.step, line.stride = 0, 4
        while done + 4 <= line.count:
            bad = visit_items(line, indices, done, done + 4, action, 4, has_floats)
            if seldom(bad.position >= 0):
                return bad
            done += 4
    return visit_items(line, indices, done, line.count, action, size, has_floats)


cdef inline BadIndex visit_items(
    Line line,
    index_t* indices,
    Py_ssize_t first,
    Py_ssize_t stop,
    Action action,
    Py_ssize_t size,
    bint has_floats,
) noexcept nogil:
    cdef Py_ssize_t i, offset
    cdef int64_t index
    for i in range(first, stop):
        index = read_once(indices + i)
        if seldom(<uint64_t>index >= <uint64_t>line.limit):
            if index >= 0 or index + line.wrap < 0:
                return BadIndex(i, index)
            index += line.wrap
        offset, own = line.start + i * line.step + index * line.stride, line.own + i * size
        if action == TAKE_ITEM:
            copy(own, line.x + offset, size, CACHED)
        elif action == PUT_ITEM:
            copy(line.x + offset, own, size, CACHED)
        elif action == LOCATE:
            (<Py_ssize_t*>own)[0] = offset
        elif size == 4 and has_floats:
            (<any_float*>(line.x + offset))[0] += (<any_float*>own)[0]
        elif has_floats:
            (<any_double*>(line.x + offset))[0] += (<any_double*>own)[0]
        elif size == 4:  # integers are added unsigned, so that they wrap
            (<any_uint32*>(line.x + offset))[0] += (<any_uint32*>own)[0]
        else:
            (<any_uint64*>(line.x + offset))[0] += (<any_uint64*>own)[0]
    return BadIndex(-1, 0)
