"""Reads an operator's arguments, and refuses those of the wrong form.

An ndarray that is fit for use goes through NumPy's C API alone, with no Python call.
"""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from oarlock._core.results cimport new_array
from oarlock._core.tensors cimport MAX_RANK, is_signed, nbytes_of, shape_of, size_of

import reprlib

import numpy as np

from oarlock._core.catalogue import OPERATORS
from oarlock._core.dispatch import BY_LABEL, find_profile_with
from oarlock._core.errors import refusal
from oarlock._core.foreign import is_tensor, to_array
from oarlock._core.profiles import ORIGINAL, PADDLE_3_3


cdef extern from "numpy/arrayobject.h":
    bint PyDataType_REFCHK(cnp.PyArray_Descr* dtype)

cnp.import_array()

cdef object default_profile = ORIGINAL
cdef str default_label = "original"  # interned, and so the very object in each signature
cdef dict by_label = BY_LABEL, operators = OPERATORS
cdef object ndarray = np.ndarray
cdef object numpy_bool = np.bool_, numpy_integer = np.integer
cdef cnp.dtype INT64 = np.dtype(np.int64)


cdef malformed(str op, str detail):
    return refusal(op, "call.argument_form", detail)


cdef as_profile(str op, label):
    """The Profile of that label, if it has the operator. Every kernel reads this first."""
    if label is default_label:  # the default, which has every operator, costs no look-up
        return default_profile
    profile = by_label.get(label) if type(label) is str else None
    if profile in operators[op].profiles:  # and another costs no Python call
        return profile
    return find_profile_with(op, label)


cdef bint follows_3_3(str op, label) except -1:
    """In place of `as_profile`, where comparing profiles would be a tenth of a tiny call."""
    return label is not default_label and as_profile(op, label) >= PADDLE_3_3


cdef bint is_plain_tensor(value) noexcept:
    return type(value) is ndarray and not PyDataType_REFCHK(cnp.PyArray_DESCR(<cnp.ndarray>value))


cpdef cnp.ndarray as_tensor(str op, str name, value):
    if is_plain_tensor(value):
        return <cnp.ndarray>value
    return to_array(op, name, value, holds_plain_numbers(value, MAX_RANK))


cdef bint holds_plain_numbers(value, int depth) except -1:
    """Whether it is a float, a bool, an integer that a float equals, or lists of only those."""
    cdef int overflow
    cdef long long integer
    if type(value) is int:
        integer = PyLong_AsLongLongAndOverflow(value, &overflow)
        return not overflow and -(1LL << 53) <= integer <= 1LL << 53
    if depth and (type(value) is list or type(value) is tuple):
        for entry in value:
            if not holds_plain_numbers(entry, depth - 1):
                return False
        return True
    return type(value) is float or type(value) is bool


cdef cnp.ndarray as_indices(str op, str name, value):
    """A tensor, but an empty list is int64 where NumPy would make it float64."""
    cdef cnp.ndarray tensor = as_tensor(op, name, value)
    if size_of(tensor) == 0 and isinstance(value, (list, tuple, range)):
        return tensor.astype(np.int64)
    return tensor


cdef bint is_sequence(values) except -1:
    """A list or a tuple. A LoDTensor is a tuple too, but never stands for its two parts."""
    if type(values) is tuple or isinstance(values, list):
        return True
    return isinstance(values, tuple) and not hasattr(values, "lod")


cdef tuple as_tuple(str op, str name, values):
    if not is_sequence(values):
        raise malformed(op, f"{name} must be a list or a tuple, not {type(values).__name__}")
    return tuple(values)


cdef tuple as_tensors(str op, values):
    cdef tuple given = as_tuple(op, "xs", values)
    for value in given:
        if not is_plain_tensor(value):
            return tuple([as_tensor(op, f"input {n}", x) for n, x in enumerate(given, 1)])
    return given


cdef bint is_int64(value) noexcept:
    cdef int overflow = True
    if type(value) is int:
        PyLong_AsLongLongAndOverflow(value, &overflow)
    return not overflow


cpdef bint as_flag(str op, str name, value) except -1:
    if value is True or value is False or isinstance(value, numpy_bool):
        return value
    raise malformed(op, f"{name} is {reprlib.repr(value)}, but must be True or False")


cpdef int64_t as_integer(str op, str name, value) except? -1:
    cdef int overflow
    if type(value) is not int:
        value = to_int(op, name, value)
    cdef int64_t integer = PyLong_AsLongLongAndOverflow(value, &overflow)
    if overflow:
        bits = value.bit_length() + 1
        raise malformed(op, f"{name} is an integer of {bits} bits, but must fit 64")
    return integer


cdef to_int(str op, str name, value):
    cdef cnp.ndarray tensor
    if isinstance(value, (bool, numpy_bool)):
        raise malformed(op, f"{name} is the bool {value}, but must be an integer")
    if isinstance(value, numpy_integer) or not is_tensor(value):
        if PyIndex_Check(value):
            return PyNumber_Index(value)
        raise malformed(op, f"{name} is {reprlib.repr(value)}, but must be an integer")
    tensor = as_tensor(op, name, value)  # a tensor's own __index__ may take a float or a bool
    if size_of(tensor) != 1 or not cnp.PyArray_ISINTEGER(tensor):
        found = f"the {tensor.descr} {tensor.item()!r}" if size_of(tensor) == 1 else (
            f"a tensor of shape {shape_of(tensor)}"
        )
        raise malformed(op, f"{name} is {found}, but must be one integer")
    return tensor.item()


cdef cnp.ndarray as_integers(str op, str name, values):
    """A new int64 array, which no other thread can rewrite once it is checked."""
    cdef cnp.ndarray given, integers
    cdef cnp.npy_intp length, i
    if is_sequence(values) or type(values) is range:
        entries = tuple(values)
        length = len(entries)
        integers = new_array(1, &length, INT64)
        for i, entry in enumerate(entries):
            # Naming an entry costs more than reading it, so an int that fits goes unnamed.
            where = name if is_int64(entry) else f"{name}[{i}]"
            (<int64_t*>integers.data)[i] = as_integer(op, where, entry)
        return integers
    given = as_tensor(op, name, values)
    if given.ndim != 1 or not cnp.PyArray_ISINTEGER(given):
        raise malformed(op, f"{name} is {reprlib.repr(values)}, but must be a sequence of integers")
    if cnp.PyArray_ISUNSIGNED(given) and cnp.PyArray_ITEMSIZE(given) == 8:  # which may not fit
        return as_integers(op, name, given.tolist())
    integers = new_array(1, given.shape, INT64)
    if is_signed(given, 8) and cnp.PyArray_ISCARRAY_RO(given):
        memcpy(integers.data, given.data, nbytes_of(integers))
    else:
        cnp.PyArray_CopyInto(integers, given)
    return integers


@cython.boundscheck(True)  # allocating may run a finalizer that shortens a list
def join_numbers(list sequences):
    """The values and offsets of lists that hold only ints, or only floats. Otherwise None."""
    cdef cnp.npy_intp count = len(sequences) + 1, total = 0, i, at
    cdef cnp.ndarray offsets = new_array(1, &count, INT64), values
    cdef int64_t* starts = <int64_t*>offsets.data
    cdef bint has_floats = False
    cdef int overflow
    starts[0] = 0
    for i in range(count - 1):
        sequence = sequences[i]
        if type(sequence) is not list and type(sequence) is not tuple:
            return None
        if total == 0 and sequence:
            has_floats = type(sequence[0]) is float
        total += len(sequence)
        starts[i + 1] = total
    values = new_array(1, &total, np.dtype(np.float64) if has_floats else INT64)
    for i in range(count - 1):
        sequence = sequences[i]
        for at in range(starts[i], starts[i + 1]):
            item = sequence[at - starts[i]]
            if has_floats and type(item) is float:
                (<double*>values.data)[at] = item
            elif has_floats or type(item) is not int:
                return None
            else:
                (<int64_t*>values.data)[at] = PyLong_AsLongLongAndOverflow(item, &overflow)
                if overflow:
                    return None
    return values, offsets
