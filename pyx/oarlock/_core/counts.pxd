cimport numpy as cnp


cdef int check_int64_pair(str op, str name, cnp.ndarray a, str other, cnp.ndarray b) except -1
cdef bytes copy_counts(str op, str name, cnp.ndarray counts)
