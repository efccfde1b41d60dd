# A broadcast, with neighbouring axes merged until kept and repeated ones alternate.

cimport numpy as cnp

from oarlock._core.tensors cimport MAX_RANK


cdef enum:
    MAX_AXES = MAX_RANK + 3

# Axes count from the innermost, and there are at least three. Even ones are kept; odd ones repeat.
cdef struct Axes:
    int count
    int outermost  # the last that is longer than 1
    Py_ssize_t[MAX_AXES] sizes
    Py_ssize_t[MAX_AXES] small_strides
    Py_ssize_t[MAX_AXES] large_strides


cdef inline void merge_axes(
    Axes* axes, cnp.ndarray small, const cnp.npy_intp* shape, Py_ssize_t rank, Py_ssize_t unit
) noexcept:
    """From `small` to `shape`, which is not empty. An item counts as `unit` along axis 0."""
    cdef Py_ssize_t new_axes = rank - small.ndim, axis, small_stride = 1, large_stride = 1
    cdef int last = 0
    cdef bint repeats
    axes.sizes[0], axes.sizes[1], axes.sizes[2] = unit, 1, 1
    for axis in range(rank - 1, -1, -1):
        if shape[axis] > 1:
            repeats = axis < new_axes or small.shape[axis - new_axes] == 1
            if repeats != last % 2:
                last += 1
                axes.sizes[last] = 1
            axes.sizes[last] *= shape[axis]
    axes.outermost, axes.count = last, max(last + 1, 3)
    for axis in range(axes.count):
        axes.small_strides[axis] = 0 if axis % 2 else small_stride
        axes.large_strides[axis] = large_stride
        small_stride *= 1 if axis % 2 else axes.sizes[axis]
        large_stride *= axes.sizes[axis]


cdef inline bint advance(
    Py_ssize_t* index,
    Py_ssize_t* offset,
    const Py_ssize_t* sizes,
    const Py_ssize_t* strides,
    int axis,
    int stop,
    int step,
) noexcept nogil:
    """Turns an odometer over the axes in range(axis, stop, step). False once it is back at 0."""
    while axis < stop:
        index[axis] += 1
        offset[0] += strides[axis]
        if index[axis] < sizes[axis]:
            return True
        index[axis] = 0
        offset[0] -= strides[axis] * sizes[axis]
        axis += step
    return False
