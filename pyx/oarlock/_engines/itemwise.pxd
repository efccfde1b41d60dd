cimport numpy as cnp

from oarlock._core.kinds cimport Kind
from oarlock._core.threads cimport Loop


cdef struct Block:  # no source has more than BLOCK bytes, even with its 16-bit items made 32
    char* target
    const char* sources[3]
    Py_ssize_t count
    Py_ssize_t itemsize  # of the target
    Kind kind
    int choice


cdef int common_shape(str op, cnp.ndarray x, cnp.ndarray y, cnp.npy_intp* shape) except -1
cdef int check_pair(str op, cnp.ndarray x, cnp.ndarray y) except -1
cdef cnp.ndarray result_of_pair(str op, cnp.ndarray x, cnp.ndarray y, cnp.dtype dtype, out)
cdef cnp.ndarray run_itemwise(Loop loop, cnp.ndarray result, tuple inputs, Kind kind, int choice)
