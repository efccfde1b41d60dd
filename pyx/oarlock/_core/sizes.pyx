"""Reads lists of sizes, bounds and axes, which a graph may give as tensors."""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_tensor, is_sequence
from oarlock._core.memory cimport any_int32, any_int64, new_scratch, words_of
from oarlock._core.tensors cimport is_signed, size_of

import reprlib

import numpy as np

from oarlock._core.errors import InvalidArgumentError, refusal
from oarlock._core.foreign import is_tensor

cnp.import_array()


@cython.final
@cython.freelist(8)
@cython.no_gc
cdef class Sizes:
    """An argument's integers. They are a copy, so no other thread can rewrite them."""

    def __repr__(self):
        shown = [str(self.at[i]) for i in range(min(self.count, 16))]
        return f"[{', '.join(shown)}{', ...' if self.count > 16 else ''}]"

    cdef bad_entry(self, Py_ssize_t i, str rule, str reason):
        return refusal(self.op, rule, f"{self.name}[{i}] is {self.at[i]}, but {reason}")

    cdef int axis_at(self, Py_ssize_t i, Py_ssize_t axes, kind=None) except -1:
        """An entry as `axis_among` reads it."""
        # Naming an entry costs more than reading it, so a good one goes unnamed.
        where = self.name if -axes <= self.at[i] < axes else f"{self.name}[{i}]"
        return axis_among(self.op, where, self.at[i], axes, kind)


@cython.boundscheck(True)  # reading an entry may run code that shortens the list
cdef Sizes as_sizes(str op, str name, values, str rule="call.argument_form"):
    """One integer array, or a sequence of ints and one-item arrays. All else breaks `rule`."""
    cdef Sizes sizes
    cdef Py_ssize_t i
    cdef cnp.ndarray array
    if type(values) is not list and not is_sequence(values) and type(values) is not range:
        if cnp.PyArray_CheckExact(values):
            array = values
        elif is_tensor(values) or isinstance(values, tuple):
            array = as_tensor(op, name, values)
        else:
            array = np.asarray(values)
        if array.ndim != 1 or not cnp.PyArray_ISINTEGER(array):
            form = "a sequence or a 1-d array of integers"
            raise refusal(op, rule, f"{name} is {reprlib.repr(values)}, but must be {form}")
        if is_plain_index(array):
            sizes = new_sizes(op, name, array.shape[0])
            for i in range(sizes.count):
                sizes.at[i] = index_at(array, i * array.strides[0])
            return sizes
        values = array.tolist()
    sizes = new_sizes(op, name, len(<list>values) if type(values) is list else len(values))
    for i in range(sizes.count):
        entry = (<list>values)[i] if type(values) is list else values[i]
        sizes.at[i] = as_size(sizes, i, entry, rule)
    return sizes


cdef int axis_among(str op, str name, int64_t axis, Py_ssize_t axes, kind=None) except -1:
    """One of `axes` axes, counted from the left. `kind` is the error's, if it is not the usual."""
    if -axes <= axis < axes:
        return axis + axes if axis < 0 else axis
    reason = f"must be from {-axes} to {axes - 1}" if axes else "x has rank 0"
    detail = f"{name} is {axis}, but {reason}"
    raise refusal(op, "axis_in_range", detail, kind or InvalidArgumentError)


cdef tuple with_entries(tuple arguments):
    """What `out` may not overlap: the arguments, and the entries of those that are lists."""
    cdef list inputs = []
    for argument in arguments:
        inputs += argument if isinstance(argument, (list, tuple)) else [argument]
    return tuple(inputs)


cdef inline Sizes new_sizes(str op, str name, Py_ssize_t count):
    cdef Sizes sizes = Sizes.__new__(Sizes)
    sizes.op, sizes.name, sizes.at = op, name, &sizes.room[0]
    if <size_t>count > sizeof(sizes.room) // sizeof(cnp.npy_intp):
        sizes.more_room = new_scratch(count)
        sizes.at = <cnp.npy_intp*>words_of(sizes.more_room).data
    sizes.count = count
    return sizes


cdef inline int64_t as_size(Sizes sizes, Py_ssize_t i, entry, str rule) except? -1:
    cdef int overflow = True
    cdef int64_t value = PyLong_AsLongLongAndOverflow(entry, &overflow) if type(entry) is int else 0
    return as_other_size(sizes, i, entry, rule) if overflow else value


cdef int64_t as_other_size(Sizes sizes, Py_ssize_t i, entry, str rule) except? -1:
    if cnp.PyArray_CheckExact(entry):
        if is_plain_index(<cnp.ndarray>entry) and size_of(<cnp.ndarray>entry) == 1:
            return index_at(<cnp.ndarray>entry, 0)
    where = f"{sizes.name}[{i}]"
    if isinstance(entry, int) and not isinstance(entry, bool):
        return as_integer(sizes.op, where, entry)
    if is_tensor(entry):
        size = as_tensor(sizes.op, where, entry)
        if size_of(size) == 1 and cnp.PyArray_ISINTEGER(size):
            return as_integer(sizes.op, where, size.item())
    raise refusal(sizes.op, rule, f"{where} is {reprlib.repr(entry)}, but must be one integer")


cdef inline bint is_plain_index(cnp.ndarray array) noexcept:
    return (is_signed(array, 8) or is_signed(array, 4)) and cnp.PyArray_ISNOTSWAPPED(array)


cdef inline int64_t index_at(cnp.ndarray array, Py_ssize_t offset) noexcept:
    if cnp.PyArray_ITEMSIZE(array) == 8:
        return (<any_int64*>(array.data + offset))[0]
    return (<any_int32*>(array.data + offset))[0]
