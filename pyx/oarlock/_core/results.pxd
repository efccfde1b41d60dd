cimport numpy as cnp


cdef cnp.ndarray new_array(int rank, const cnp.npy_intp* shape, cnp.dtype dtype)
cdef cnp.ndarray new_result(
    str op, Py_ssize_t rank, const cnp.npy_intp* shape, cnp.dtype dtype, out, tuple inputs
)
