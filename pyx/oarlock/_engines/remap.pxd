cimport numpy as cnp
from libc.stdint cimport int64_t


cdef struct Map:  # of one axis of the result
    Py_ssize_t size
    # After `before` places, `count` come straight from the source's places from `start` on.
    Py_ssize_t before
    Py_ssize_t count
    Py_ssize_t start
    const int64_t* table  # the source of each other place in turn, or NULL if they get the filler


cdef cnp.ndarray remap(cnp.ndarray result, cnp.ndarray x, const Map* maps, cnp.ndarray filler)
