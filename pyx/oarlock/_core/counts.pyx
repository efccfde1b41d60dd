"""Checks that the expert-routing operators share."""

cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t

from oarlock._core.memory cimport any_int64, cut, new_scratch, words_of
from oarlock._core.tensors cimport dtype_of, is_signed, same_dtype, size_of

from oarlock._core.errors import conversion, refusal

cnp.import_array()


cdef int check_int64_pair(str op, str name, cnp.ndarray a, str other, cnp.ndarray b) except -1:
    if not same_dtype(a, b):
        detail = f"{name} is {a.descr} and {other} is {b.descr}, but both must be int64"
        raise refusal(op, "same_dtype", detail + advice(name, a, other, b))
    if not is_signed(a, 8):
        detail = f"{name} and {other} are {dtype_of(a)}, but must be int64"
        raise refusal(op, "int64", detail + advice(name, a, other, b))
    return 0


cdef str advice(str name, cnp.ndarray a, str other, cnp.ndarray b):
    if not (cnp.PyArray_ISINTEGER(a) and cnp.PyArray_ISINTEGER(b)):
        return ""
    if is_signed(a, 8) or is_signed(b, 8):
        return f": use {conversion(other if is_signed(a, 8) else name)}"
    return f": use {conversion(name)} and {conversion(other)}"


cdef bytes copy_counts(str op, str name, cnp.ndarray counts):
    """A copy of packed counts to count down. An endless count, for dropped slots, comes first."""
    cdef Py_ssize_t length = size_of(counts), i
    scratch = new_scratch(1 + length)
    cdef int64_t* entries = <int64_t*>cut(words_of(scratch), 1, length)
    (entries - 1)[0] = INT64_MAX
    for i in range(length):
        entries[i] = (<any_int64*>counts.data)[i]
        if entries[i] < 0:
            raise refusal(
                op, "counts_not_negative", f"{name}.flat[{i}] is {entries[i]}, which is negative"
            )
    return scratch
