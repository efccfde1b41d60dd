"""Checks that the expert-routing operators share."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._call cimport dtype_of, is_signed, new_int64, packed, same_dtype
from oarlock._memory cimport any_int64

from oarlock._errors import refusal

cnp.import_array()


cdef int check_int64_pair(str op, str name, cnp.ndarray a, str other, cnp.ndarray b) except -1:
    if not same_dtype(a, b):
        raise refusal(op, "same_dtype", f"{name} is {a.descr}, but {other} is {b.descr}")
    if not is_signed(a, 8):
        raise refusal(op, "int64", f"{name} and {other} are {dtype_of(a)}, but must be int64")
    return 0


cdef cnp.ndarray copy_counts(str op, str name, cnp.ndarray counts):
    """A flat copy for a kernel to count down, with no negative entry."""
    counts = packed(counts)
    cdef Py_ssize_t length = cnp.PyArray_SIZE(counts), i
    cdef cnp.ndarray copied = new_int64(length)
    cdef int64_t* entries = <int64_t*>copied.data
    for i in range(length):
        entries[i] = (<any_int64*>counts.data)[i]
        if entries[i] < 0:
            raise refusal(
                op, "counts_not_negative", f"{name}.flat[{i}] is {entries[i]}, which is negative"
            )
    return copied
