"""The dtypes whose values the kernels read, and dtypes and numbers as arguments."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_tensor, is_int64
from oarlock._core.tensors cimport dtype_of, size_of

import reprlib
from importlib import import_module

import numpy as np

from oarlock._core.errors import refusal

cnp.import_array()

cdef dict NAMED = {}  # dtypes by the names that have been asked for


cdef Kind kind_of(cnp.dtype dtype) except? OTHER:
    cdef Py_ssize_t size = dtype.itemsize
    cdef int doublings = (size >= 2) + (size >= 4) + (size >= 8)
    if dtype.kind == b"i":
        return <Kind>(INT8 + doublings)
    if dtype.kind == b"u":
        return <Kind>(UINT8 + doublings)
    if dtype.type_num == cnp.NPY_FLOAT32 or dtype.type_num == cnp.NPY_FLOAT64:
        return FLOAT32 if size == 4 else FLOAT64
    if dtype.type_num == cnp.NPY_BOOL or dtype.type_num == cnp.NPY_FLOAT16:
        return BOOL if size == 1 else FLOAT16
    if dtype.type_num == cnp.NPY_COMPLEX64 or dtype.type_num == cnp.NPY_COMPLEX128:
        return COMPLEX64 if size == 8 else COMPLEX128
    return BFLOAT16 if size == 2 and (<object>dtype).type.__name__ == "bfloat16" else OTHER


cdef Kind checked_kind(str op, str name, cnp.dtype dtype, Kind last) except OTHER:
    """Under the rule `dtype`. `last` is UINT64, FLOAT64 or COMPLEX128."""
    cdef Kind kind = kind_of(dtype)
    if kind <= last:
        return kind
    wanted = "bool or an integer"
    if last > UINT64:
        wanted = "bool, an integer, a float of 16 to 64 bits"
    wanted += " or complex" * (last == COMPLEX128)
    raise refusal(op, "dtype", f"{name} is {dtype}, but must be {wanted}")


cdef cnp.dtype as_dtype(str op, value):
    known = NAMED.get(value) if type(value) is str else None
    if known is not None:
        return <cnp.dtype>known
    if isinstance(value, (str, type, np.dtype)):
        if type(value) is str and value.startswith(("bfloat16", "float8")):
            import_module("ml_dtypes")  # it teaches NumPy the name
        try:
            dtype = np.dtype(value).newbyteorder("=")
        except (TypeError, ValueError, SyntaxError):
            pass
        else:
            if type(value) is str and kind_of(dtype) != OTHER:
                NAMED[value] = dtype
            return dtype
    detail = f"dtype is {reprlib.repr(value)}, but must name one, as 'float32' does"
    raise refusal(op, "call.argument_form", detail)


cdef as_number(str op, str name, value):
    """A number or a tensor of one, as Python's bool, int, float or complex."""
    if type(value) is float or is_int64(value):
        return value
    cdef cnp.ndarray tensor = as_tensor(op, name, value)
    if size_of(tensor) != 1 or kind_of(tensor.descr) == OTHER:
        detail = f"{name} is {reprlib.repr(value)}, but must be one number"
        raise refusal(op, "call.argument_form", detail)
    return tensor.astype(dtype_of(tensor)).item()
