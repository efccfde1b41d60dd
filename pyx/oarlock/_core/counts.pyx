"""Checks that the expert-routing operators share."""

cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t

from oarlock._core.memory cimport any_int64, cut, new_scratch, words_of
from oarlock._core.tensors cimport dtype_of, is_signed, same_dtype, size_of

from oarlock._core.errors import refusal

cnp.import_array()


cdef int check_int64_pair(str op, str name, cnp.ndarray a, str other, cnp.ndarray b) except -1:
    if not same_dtype(a, b):
        raise refusal(op, "same_dtype", f"{name} is {a.descr}, but {other} is {b.descr}")
    if not is_signed(a, 8):
        raise refusal(op, "int64", f"{name} and {other} are {dtype_of(a)}, but must be int64")
    return 0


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
