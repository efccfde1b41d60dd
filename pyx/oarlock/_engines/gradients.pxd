cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.sizes cimport Sizes
from oarlock._engines.indices cimport Lookup
from oarlock._engines.windows cimport Window


cdef forward_refusal(str op, error)
cdef list as_ints(Sizes sizes)
cdef tuple forward_shape(str op, forward, cnp.ndarray x, tuple arguments, profile)
cdef int check_gradient(str op, cnp.ndarray x, cnp.ndarray grad, tuple shape, bint sums) except -1
cdef cnp.ndarray rows_gradient(
    str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup, tuple taken, cnp.ndarray grad, out
)
cdef tuple window_shape(const Window* window, uint64_t dropped)
cdef cnp.ndarray window_gradient(
    str op,
    cnp.ndarray x,
    const Window* window,
    uint64_t dropped,
    cnp.ndarray grad,
    out,
    tuple arguments,
)
