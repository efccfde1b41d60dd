# Axes along which a target and a source are walked together. They stand innermost first.

cdef struct Axis:
    Py_ssize_t size
    Py_ssize_t target_stride
    Py_ssize_t source_stride

cdef struct Offsets:  # of one position, in the strides' unit
    Py_ssize_t target
    Py_ssize_t source


cdef inline int add_axis(Axis* axes, int count, Axis outer) noexcept nogil:
    """Adds an axis around `count` others, or lengthens the last if both sides walk the two as one.

    Returns the new count. An axis of size 1 adds nothing.
    """
    if outer.size == 1:
        return count
    if (
        count
        and outer.target_stride == axes[count - 1].size * axes[count - 1].target_stride
        and outer.source_stride == axes[count - 1].size * axes[count - 1].source_stride
    ):
        axes[count - 1].size *= outer.size
        return count
    axes[count] = outer
    return count + 1


cdef struct Odometer:  # counts through the axes from `first` up to `stop`, taking each `step`th
    const Axis* axes
    Py_ssize_t* index  # its position along each of them, by axis
    int first
    int stop
    int step


cdef inline void seek(Odometer counter, Py_ssize_t position, Offsets* offsets) noexcept nogil:
    """Sets it to a position in its own order, and adds that position's offsets."""
    cdef int axis = counter.first
    while axis < counter.stop:
        counter.index[axis] = 0
        if position:  # which spares most calls the division
            counter.index[axis] = position % counter.axes[axis].size
            position //= counter.axes[axis].size
            move(offsets, counter.axes[axis], counter.index[axis])
        axis += counter.step


cdef inline bint advance(Odometer counter, Offsets* offsets) noexcept nogil:
    """Moves it and the offsets on by one position. False once it is back at the first."""
    cdef int axis = counter.first
    while axis < counter.stop:
        if counter.index[axis] + 1 < counter.axes[axis].size:
            counter.index[axis] += 1
            move(offsets, counter.axes[axis], 1)
            return True
        move(offsets, counter.axes[axis], -counter.index[axis])
        counter.index[axis] = 0
        axis += counter.step
    return False


cdef inline void move(Offsets* offsets, Axis axis, Py_ssize_t steps) noexcept nogil:
    offsets.target += steps * axis.target_stride
    offsets.source += steps * axis.source_stride
