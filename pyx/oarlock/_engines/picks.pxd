# The row engine's loop for runs of up to two cache lines, with a version for each class of size.

from libc.stdint cimport int64_t, uint64_t

from oarlock._core.memory cimport CACHE_LINE, any_int32, any_int64, read_once
from oarlock._engines.runs cimport copy_ends

ctypedef fused index_t:
    any_int32
    any_int64

cdef struct Picks:
    char* target
    Py_ssize_t target_stride
    const char* source
    Py_ssize_t count
    Py_ssize_t size  # of a run, in bytes
    uint64_t limit  # of the indices
    Py_ssize_t source_stride


cdef inline bint is_short(Py_ssize_t size) noexcept nogil:
    return size in (1, 2, 4) or 8 <= size <= CACHE_LINE


cdef inline bint pick(Picks picks, index_t* indices, bint checks) noexcept nogil:
    """If it `checks`, it stops with False at an index that is not from 0 to below the limit."""
    if picks.size == 4:
        return pick_sized(picks, indices, checks, 4, 4)
    if picks.size == 8:
        return pick_sized(picks, indices, checks, 8, 8)
    if picks.size == 16:
        return pick_sized(picks, indices, checks, 16, 16)
    if picks.size > 64:
        return pick_sized(picks, indices, checks, picks.size, 64)
    if picks.size > 32:
        return pick_sized(picks, indices, checks, picks.size, 32)
    if picks.size > 16:
        return pick_sized(picks, indices, checks, picks.size, 16)
    if picks.size > 8:
        return pick_sized(picks, indices, checks, picks.size, 8)
    if picks.size == 2:
        return pick_sized(picks, indices, checks, 2, 2)
    return pick_sized(picks, indices, checks, 1, 1)


cdef inline bint pick_sized(
    Picks picks, index_t* indices, bint checks, Py_ssize_t size, Py_ssize_t end
) noexcept nogil:
    """Four at a time, since the loop around a single run costs as much as its copy."""
    while picks.count >= 4:
        if not pick_few(&picks, indices, checks, size, end, 4):
            return False
        indices += 4
    return pick_few(&picks, indices, checks, size, end, picks.count)


cdef inline bint pick_few(
    Picks* picks, index_t* indices, bint checks, Py_ssize_t size, Py_ssize_t end, Py_ssize_t count
) noexcept nogil:
    cdef int64_t index
    cdef Py_ssize_t i
    for i in range(count):
        index = read_once(indices + i)
        if checks and <uint64_t>index >= picks.limit:
            return False
        copy_ends(picks.target, picks.source + index * picks.source_stride, size, end)
        picks.target += picks.target_stride
    picks.count -= count
    return True
