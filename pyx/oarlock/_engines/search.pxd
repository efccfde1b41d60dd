cimport numpy as cnp

from oarlock._engines.keys cimport Order


cdef cnp.ndarray search(
    cnp.ndarray result, cnp.ndarray x, Py_ssize_t size, Py_ssize_t inner, Order order
)
