cimport numpy as cnp


cdef void sum_into(cnp.ndarray result, cnp.ndarray values) noexcept
