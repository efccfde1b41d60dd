cimport numpy as cnp


cdef cnp.ndarray packed(cnp.ndarray tensor)
