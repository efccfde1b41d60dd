# Questions about an ndarray. All are inline, because a tiny call would feel each function call.

cimport numpy as cnp


cdef extern from "numpy/arrayobject.h":
    tuple PyArray_IntTupleFromIntp(int count, const cnp.npy_intp* values)

cdef enum:
    MAX_RANK = 64  # NumPy 2's; that of NumPy 1 is 32


cdef inline Py_ssize_t size_of(cnp.ndarray tensor) noexcept:
    cdef Py_ssize_t size = 1, axis
    for axis in range(tensor.ndim):
        size *= tensor.shape[axis]
    return size


cdef inline Py_ssize_t nbytes_of(cnp.ndarray tensor) noexcept:
    return size_of(tensor) * cnp.PyArray_ITEMSIZE(tensor)


cdef inline tuple as_shape(int rank, const cnp.npy_intp* sizes):
    return PyArray_IntTupleFromIntp(rank, sizes)


cdef inline tuple shape_of(cnp.ndarray tensor):
    return (<object>tensor).shape


cdef inline void broadcast_strides(cnp.ndarray tensor, int rank, cnp.npy_intp* strides) noexcept:
    """Its strides as a tensor of `rank` axes: 0 along new leading axes and those of size 1."""
    cdef int axis, own
    for axis in range(rank):
        own = axis - (rank - tensor.ndim)
        strides[axis] = 0 if own < 0 or tensor.shape[own] == 1 else tensor.strides[own]


cdef inline bint is_native_scalar(cnp.ndarray tensor) noexcept:
    """Whether its items are in native byte order and no records, whose fields have their own."""
    return cnp.PyArray_ISNOTSWAPPED(tensor) and cnp.PyArray_TYPE(tensor) != cnp.NPY_VOID


cdef inline cnp.dtype dtype_of(cnp.ndarray tensor):
    """Its dtype in native byte order."""
    return tensor.descr if is_native_scalar(tensor) else tensor.descr.newbyteorder("=")


cdef inline bint same_dtype(cnp.ndarray a, cnp.ndarray b) except -1:
    return cnp.PyArray_DESCR(a) == cnp.PyArray_DESCR(b) or dtype_of(a) == dtype_of(b)


cdef inline bint is_signed(cnp.ndarray tensor, Py_ssize_t itemsize) noexcept:
    return cnp.PyArray_ISSIGNED(tensor) and cnp.PyArray_ITEMSIZE(tensor) == itemsize


cdef inline bint is_float(cnp.ndarray tensor) noexcept:
    return cnp.PyArray_TYPE(tensor) in (cnp.NPY_FLOAT16, cnp.NPY_FLOAT32, cnp.NPY_FLOAT64)


cdef inline bint is_bfloat16(cnp.ndarray tensor) except -1:
    """NumPy has none of its own. That of ml_dtypes is known by its name, without an import."""
    return (
        cnp.PyArray_ITEMSIZE(tensor) == 2
        and cnp.PyArray_TYPE(tensor) != cnp.NPY_VOID
        and (<object>tensor.descr).type.__name__ == "bfloat16"
    )
