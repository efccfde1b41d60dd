cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.sizes cimport Sizes
from oarlock._core.tensors cimport MAX_RANK
from oarlock._engines.strided cimport View


cdef struct Window:  # the items that a slice selects along each axis
    int rank
    cnp.npy_intp[MAX_RANK] first
    cnp.npy_intp[MAX_RANK] step
    cnp.npy_intp[MAX_RANK] count

cdef enum:  # an end lies before its start, seen in the direction of the step
    REVERSED_ONCE_WRAPPED = 1
    REVERSED_ONCE_CLAMPED = 2

cdef int check_length(Sizes axes, Sizes other) except -1
cdef int check_axes(Sizes axes, int rank, int lowest, str too_high, str too_low) except -1
cdef int check_decreased(Sizes decreased, const Window* window) except -1
cdef reversed_bounds(Sizes starts, Sizes ends, Py_ssize_t i, int64_t step, Py_ssize_t size)
cdef uint64_t axis_bits(Sizes axes, int rank) noexcept

cdef void open_window(Window* window, cnp.ndarray x) noexcept
cdef int narrow(
    Window* window, int axis, int64_t start, int64_t end, int64_t step, bint like_python
) noexcept
cdef View view_through(const Window* window, cnp.ndarray x, cnp.npy_intp* strides) noexcept
cdef cnp.ndarray copy_window(
    str op, cnp.ndarray x, const Window* window, uint64_t dropped, out, tuple inputs
)
