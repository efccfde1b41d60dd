cimport numpy as cnp


cdef enum Kind:
    BOOL
    INT8
    INT16
    INT32
    INT64
    UINT8
    UINT16
    UINT32
    UINT64
    FLOAT16
    BFLOAT16
    FLOAT32
    FLOAT64
    COMPLEX64
    COMPLEX128
    OTHER


cdef Kind kind_of(cnp.dtype dtype) except? OTHER
cdef Kind checked_kind(str op, str name, cnp.dtype dtype, Kind last) except OTHER
cdef cnp.dtype as_dtype(str op, value)
cdef as_number(str op, str name, value)


cdef inline Py_ssize_t width_of(Kind kind) noexcept nogil:
    """In bytes."""
    if kind == BOOL:
        return 1
    if kind <= UINT64:
        return 1 << (kind - INT8) % 4
    if kind <= FLOAT32:
        return 4 if kind == FLOAT32 else 2
    return 16 if kind == COMPLEX128 else 8


cdef inline bint is_unsigned(Kind kind) noexcept nogil:
    return kind == BOOL or UINT8 <= kind <= UINT64
