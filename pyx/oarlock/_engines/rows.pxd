cimport numpy as cnp
from libc.stdint cimport int64_t


cdef enum:
    NO_PADDING = -1

cdef struct Lookup:  # what the indices mean
    int axis  # the first of the source's axes that they index
    int depth  # how many axes that is, and so how many indices name one row
    bint from_end  # whether an index may be negative
    int64_t padding  # the index that gives a row of zeros, or NO_PADDING

cdef struct BadIndex:
    Py_ssize_t position  # in C order; -1 if there is none
    int64_t value

cdef int take_rows(
    cnp.ndarray result, cnp.ndarray source, cnp.ndarray index, Lookup lookup, BadIndex* bad
) except -1
cdef str describe(str name, cnp.ndarray index, BadIndex bad)
