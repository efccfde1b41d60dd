cimport numpy as cnp
from libc.stdint cimport int64_t


cdef int joined_shape(str op, tuple xs, int64_t axis, cnp.npy_intp* shape) except -1
cdef int move_pieces(
    cnp.ndarray whole, tuple pieces, int axis, bint joining, bint reused
) except -1
