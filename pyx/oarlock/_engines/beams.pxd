cimport numpy as cnp
from libc.stdint cimport int64_t


cdef int follow_beams(
    str op,
    cnp.ndarray result,
    cnp.ndarray ids,
    cnp.ndarray parents,
    cnp.ndarray lengths,
    int64_t end_token,
) except -1
