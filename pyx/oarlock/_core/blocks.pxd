cimport numpy as cnp


cdef enum:
    LARGE = 256 << 10  # bytes whose work does not feel a few system calls

cdef bint gets_block(Py_ssize_t size) noexcept
cdef start_using_blocks()
cdef int stop_using_blocks(previous) except -1
cdef bint is_reused(cnp.ndarray array) noexcept
cdef bint release_if_capped() noexcept nogil


cdef inline void make_room(Py_ssize_t size) noexcept:
    """Before memory is taken from elsewhere."""
    if size >= LARGE:
        release_if_capped()
