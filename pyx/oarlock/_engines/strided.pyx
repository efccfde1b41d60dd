"""Reads inputs that are not contiguous."""

cimport numpy as cnp
from cpython.ref cimport Py_INCREF

from oarlock._core.tensors cimport dtype_of


cdef extern from "numpy/arrayobject.h":
    # It steals a reference to the dtype.
    object PyArray_FromArray(cnp.ndarray array, cnp.dtype dtype, int requirements)

cnp.import_array()


cdef cnp.ndarray packed(cnp.ndarray tensor):
    """The tensor in C order and native byte order: itself, or else a copy."""
    cdef cnp.dtype dtype = dtype_of(tensor)
    if dtype is tensor.descr and cnp.PyArray_IS_C_CONTIGUOUS(tensor):
        return tensor
    Py_INCREF(dtype)
    return PyArray_FromArray(tensor, dtype, cnp.NPY_ARRAY_C_CONTIGUOUS)
