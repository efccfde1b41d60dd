cimport numpy as cnp
from libc.stdint cimport int64_t


cdef int joined_shape(str op, tuple xs, int64_t axis, cnp.npy_intp* shape) except -1
cdef int copy_slices(cnp.ndarray whole, tuple xs, int along, bint joining, bint into_out) except -1
