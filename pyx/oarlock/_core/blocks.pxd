cimport numpy as cnp


cdef bint is_large(Py_ssize_t size, Py_ssize_t whole_size) noexcept
cdef start_using_blocks()
cdef int stop_using_blocks(previous) except -1
cdef bint is_reused(cnp.ndarray array) noexcept
cdef bint release_if_capped() noexcept nogil


cdef inline void make_room(Py_ssize_t size) noexcept:
    """Before memory is taken from elsewhere. A small piece would feel the system call."""
    if size >= 1 << 18:
        release_if_capped()
