cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t


cdef extern from *:
    "#define is_numpy_integer(value) PyArray_IsScalar(value, Integer)"
    bint is_numpy_integer(value)


@cython.final
cdef class Sizes:
    cdef cnp.npy_intp* at
    cdef Py_ssize_t count
    cdef str op
    cdef str name
    cdef cnp.npy_intp[8] room  # most lists are short, and then need no memory of their own
    cdef bytes more_room

    cdef bad_entry(self, Py_ssize_t i, str rule, str reason)
    cdef int axis_at(self, Py_ssize_t i, Py_ssize_t axes, kind=*) except -1


cdef Sizes as_sizes(str op, str name, values, str rule=*)
cdef int axis_among(str op, str name, int64_t axis, Py_ssize_t axes, kind=*) except -1
cdef tuple with_entries(tuple arguments)


cdef inline listed(values):
    """Where Paddle's own function takes one integer in place of a list of them."""
    if type(values) is list:
        return values
    return [values] if isinstance(values, int) or is_numpy_integer(values) else values
