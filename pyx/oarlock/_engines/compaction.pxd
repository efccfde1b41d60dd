cimport numpy as cnp

from oarlock._core.kinds cimport Kind
from oarlock._core.memory cimport Buffer
from oarlock._core.threads cimport MAX_THREADS, Task


cdef struct Picks:
    Buffer mask
    Kind kind
    Buffer words  # a bit for each item of the mask
    Py_ssize_t count  # of those that are set
    Py_ssize_t work
    int parts
    Py_ssize_t[MAX_THREADS + 1] starts  # where in the result each part's share begins


cdef bytes pick(Picks* picks, cnp.ndarray mask)
cdef bytes pick_by(Task marker, Picks* picks, cnp.ndarray mask)
cdef cnp.ndarray keep_picked(cnp.ndarray result, const Picks* picks, cnp.ndarray x)
cdef cnp.ndarray places_of(str op, const Picks* picks, cnp.ndarray mask)
