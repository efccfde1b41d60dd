from oarlock._core.memory cimport Locality

# A task does one of `parts` shares of a job. It neither raises nor allocates.
ctypedef void (*Task)(void* job, int part, int parts) noexcept nogil
# A loop is a step of a task that is chosen at run time, for the CPU.
ctypedef void (*Loop)(void* given) noexcept nogil

cdef enum:
    MAX_THREADS = 64

cdef enum Vectors:
    PORTABLE
    WITH_AVX2
    WITH_AVX512

cdef int parts_for(Py_ssize_t work, Py_ssize_t most) noexcept
cdef void run(Task task, void* job, int parts, Py_ssize_t work) noexcept
cdef Vectors vectors() noexcept nogil
cdef bint has_avx2() noexcept nogil
cdef bint exceeds_cache(Py_ssize_t work) noexcept
cdef Locality locality_of(Py_ssize_t work, bint has_pages) noexcept


cdef inline Py_ssize_t share(Py_ssize_t total, int part, int parts) noexcept nogil:
    """Where a part of `total` starts, and so where the part before it ends."""
    if part == 0:  # the two common answers need no division, which is slow
        return 0
    if part == parts:
        return total
    return total // parts * part + min(total % parts, part)
