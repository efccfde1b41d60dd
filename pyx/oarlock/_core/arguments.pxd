cimport numpy as cnp
from libc.stdint cimport int64_t


cdef as_profile(str op, label)
cdef bint follows_3_3(str op, label) except -1
cpdef cnp.ndarray as_tensor(str op, str name, value)
cdef cnp.ndarray as_indices(str op, str name, value)
cdef tuple as_tensors(str op, values)
cdef bint is_sequence(values) except -1
cdef tuple as_tuple(str op, str name, values)
cdef bint is_plain_tensor(value) noexcept
cdef bint is_int64(value) noexcept
cpdef bint as_flag(str op, str name, value) except -1
cpdef int64_t as_integer(str op, str name, value) except? -1
cdef cnp.ndarray as_integers(str op, str name, values)
