cimport numpy as cnp
from libc.stdint cimport int64_t


cdef enum:
    MAX_RANK = 64  # NumPy 2's; that of NumPy 1 is 32

cdef cnp.ndarray as_tensor(str op, str name, value)
cdef cnp.ndarray as_indices(str op, str name, value)
cdef tuple as_tensors(str op, values)
cdef tuple as_tuple(str op, str name, values)
cdef bint is_int64(value) noexcept
cdef int64_t as_integer(str op, str name, value) except? -1
cdef cnp.ndarray as_integers(str op, str name, values)

cdef cnp.dtype dtype_of(cnp.ndarray tensor)
cdef bint equal_dtypes(cnp.ndarray a, cnp.ndarray b) except -1
cdef bint is_signed(cnp.ndarray tensor, Py_ssize_t itemsize) noexcept
cdef bint is_float(cnp.ndarray tensor) noexcept
cdef tuple shape_of(cnp.ndarray tensor)
cdef cnp.ndarray packed(cnp.ndarray tensor)

cdef cnp.ndarray new_result(
    str op, Py_ssize_t rank, const cnp.npy_intp* shape, cnp.dtype dtype, out, tuple inputs
)


cdef inline bint same_dtype(cnp.ndarray a, cnp.ndarray b) except -1:
    return cnp.PyArray_DESCR(a) == cnp.PyArray_DESCR(b) or equal_dtypes(a, b)
