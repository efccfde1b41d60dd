cimport numpy as cnp


cdef cnp.ndarray reshaped(
    str op, cnp.ndarray x, Py_ssize_t rank, const cnp.npy_intp* shape, out, sizes
)
