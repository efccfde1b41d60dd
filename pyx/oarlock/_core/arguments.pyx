"""Reads an operator's arguments, and refuses those of the wrong form.

An ndarray that is fit for use goes through NumPy's C API alone, with no Python call.
"""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyNumber_Index
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from oarlock._core.results cimport new_array
from oarlock._core.tensors cimport is_signed, nbytes_of, size_of

import reprlib

import numpy as np

from oarlock._core.dispatch import BY_LABEL, find_profile_with
from oarlock._core.errors import refusal
from oarlock._core.profiles import ORIGINAL
from oarlock._core.records import OPERATORS


cdef extern from "numpy/arrayobject.h":
    bint PyDataType_REFCHK(cnp.PyArray_Descr* dtype)

cnp.import_array()

cdef object default_profile = ORIGINAL
cdef str default_label = "original"  # interned, and so the very object in each signature
cdef dict by_label = BY_LABEL, operators = OPERATORS
cdef object ndarray = np.ndarray
cdef object numpy_bool = np.bool_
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


cdef inline bint is_plain_tensor(value) noexcept:
    return type(value) is ndarray and not PyDataType_REFCHK(cnp.PyArray_DESCR(<cnp.ndarray>value))


cpdef cnp.ndarray as_tensor(str op, str name, value):
    if is_plain_tensor(value):
        return <cnp.ndarray>value
    try:
        tensor = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise malformed(op, f"{name} is not a rectangular tensor: {error}") from error
    if not is_plain_tensor(tensor):
        raise malformed(
            op, f"{name} holds Python objects or integers past 64 bits: {reprlib.repr(value)}"
        )
    return tensor


cdef cnp.ndarray as_indices(str op, str name, value):
    """A tensor, but an empty list is int64 where NumPy would make it float64."""
    cdef cnp.ndarray tensor = as_tensor(op, name, value)
    if size_of(tensor) == 0 and isinstance(value, (list, tuple, range)):
        return tensor.astype(np.int64)
    return tensor


cdef tuple as_tuple(str op, str name, values):
    if not isinstance(values, (list, tuple)):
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


cdef int64_t as_integer(str op, str name, value) except? -1:
    cdef int overflow
    if type(value) is not int:
        if isinstance(value, (bool, numpy_bool)):
            raise malformed(op, f"{name} is the bool {value}, but must be an integer")
        try:
            value = PyNumber_Index(value)
        except TypeError:
            raise malformed(
                op, f"{name} is {reprlib.repr(value)}, but must be an integer"
            ) from None
    cdef int64_t integer = PyLong_AsLongLongAndOverflow(value, &overflow)
    if overflow:
        raise malformed(op, f"{name} is an integer of {value.bit_length() + 1} bits; 64 fit")
    return integer


cdef cnp.ndarray as_integers(str op, str name, values):
    """A new int64 array, which no other thread can rewrite once it is checked."""
    cdef cnp.ndarray given, integers
    cdef cnp.npy_intp length, i
    if isinstance(values, (list, tuple, range)):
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
    if not is_signed(given, 8):
        return as_integers(op, name, given.tolist())
    integers = new_array(1, given.shape, INT64)
    if cnp.PyArray_ISCARRAY_RO(given):
        memcpy(integers.data, given.data, nbytes_of(integers))
    else:
        cnp.PyArray_CopyInto(integers, given)
    return integers
