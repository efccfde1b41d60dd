cimport numpy as cnp
from libc.stdint cimport int64_t


cdef int joined_shape(str op, tuple xs, int64_t axis, cnp.npy_intp* shape) except -1
