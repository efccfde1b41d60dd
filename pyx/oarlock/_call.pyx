"""What every operator does with its arguments and its result: the `call.` rules.

An ndarray that is fit for use goes through NumPy's C API alone, with no Python call.
"""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from oarlock._memory cimport mul_overflows, nbytes_of, size_of

import reprlib

import numpy as np

from oarlock._errors import refusal


cdef extern from "numpy/arrayobject.h":
    # These steal a reference to the dtype.
    object PyArray_NewFromDescr(
        PyTypeObject* kind,
        cnp.dtype dtype,
        int rank,
        const cnp.npy_intp* shape,
        void* strides,
        void* data,
        int flags,
        void* owner,
    )
    object PyArray_FromArray(cnp.ndarray array, cnp.dtype dtype, int requirements)

cdef extern from "numpy/arrayobject.h":
    bint PyDataType_REFCHK(cnp.PyArray_Descr* dtype)

cnp.import_array()

cdef Py_ssize_t numpy_max_rank = 32 if np.__version__.startswith("1.") else MAX_RANK
cdef object ndarray = np.ndarray
cdef object numpy_bool = np.bool_
cdef cnp.dtype INT64 = np.dtype(np.int64)


cdef malformed(str op, str detail):
    return refusal(op, "call.argument_form", detail)


cdef inline bint is_plain_tensor(value) noexcept:
    return type(value) is ndarray and not PyDataType_REFCHK(cnp.PyArray_DESCR(<cnp.ndarray>value))


cdef cnp.ndarray as_tensor(str op, str name, value):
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
    given = packed(given)
    integers = new_array(1, given.shape, INT64)
    memcpy(integers.data, given.data, nbytes_of(integers))
    return integers


cdef cnp.dtype dtype_of(cnp.ndarray tensor):
    """Its dtype in native byte order."""
    if cnp.PyArray_ISNUMBER(tensor) and cnp.PyArray_ISNOTSWAPPED(tensor):
        return tensor.descr
    return tensor.descr.newbyteorder("=")


cdef bint equal_dtypes(cnp.ndarray a, cnp.ndarray b) except -1:
    return dtype_of(a) == dtype_of(b)


cdef bint is_signed(cnp.ndarray tensor, Py_ssize_t itemsize) noexcept:
    return cnp.PyArray_ISSIGNED(tensor) and cnp.PyArray_ITEMSIZE(tensor) == itemsize


cdef bint is_float(cnp.ndarray tensor) noexcept:
    return cnp.PyArray_TYPE(tensor) in (cnp.NPY_FLOAT16, cnp.NPY_FLOAT32, cnp.NPY_FLOAT64)


cdef tuple shape_of(cnp.ndarray tensor):
    return (<object>tensor).shape


cdef cnp.ndarray packed(cnp.ndarray tensor):
    """The tensor in C order and native byte order: itself, or else a copy."""
    cdef cnp.dtype dtype = dtype_of(tensor)
    if dtype is tensor.descr and cnp.PyArray_IS_C_CONTIGUOUS(tensor):
        return tensor
    Py_INCREF(dtype)
    return PyArray_FromArray(tensor, dtype, cnp.NPY_ARRAY_C_CONTIGUOUS)


cdef inline cnp.ndarray new_array(int rank, const cnp.npy_intp* shape, cnp.dtype dtype):
    Py_INCREF(dtype)
    return <cnp.ndarray>PyArray_NewFromDescr(
        <PyTypeObject*>ndarray, dtype, rank, shape, NULL, NULL, 0, NULL
    )


cdef cnp.ndarray new_result(
    str op, Py_ssize_t rank, const cnp.npy_intp* shape, cnp.dtype dtype, out, tuple inputs
):
    """The array to fill: a new one, or `out` if it is fit for use beside these inputs."""
    cdef int64_t size = dtype.itemsize
    cdef Py_ssize_t axis
    if rank > numpy_max_rank:
        raise refusal(
            op, "call.result_fits", f"the result has rank {rank}; NumPy allows {numpy_max_rank}"
        )
    for axis in range(rank):
        if mul_overflows(size, max(shape[axis], 1), &size):
            raise refusal(
                op,
                "call.result_fits",
                f"a {dtype} result of shape {as_shape(rank, shape)} has 2**63 bytes or more",
            )
    if out is None:
        return new_array(rank, shape, dtype)
    fault = fault_of_out(out, rank, shape, dtype, inputs)
    if fault:
        raise refusal(op, "call.out_valid", f"out {fault}")
    return <cnp.ndarray>out


cdef tuple as_shape(Py_ssize_t rank, const cnp.npy_intp* shape):
    return tuple([shape[axis] for axis in range(rank)])


cdef str fault_of_out(
    given, Py_ssize_t rank, const cnp.npy_intp* shape, cnp.dtype dtype, tuple inputs
):
    if not cnp.PyArray_Check(given):
        return f"must be an ndarray, not {type(given).__name__}"
    cdef cnp.ndarray out = <cnp.ndarray>given
    if out.descr is not dtype and out.descr != dtype:
        return f"is {out.descr}, but the result is {dtype}"
    if out.ndim != rank or not cnp.PyArray_CompareLists(out.shape, <cnp.npy_intp*>shape, rank):
        return f"has shape {shape_of(out)}, but the result has {as_shape(rank, shape)}"
    if not cnp.PyArray_ISWRITEABLE(out):
        return "is read-only"
    if not cnp.PyArray_IS_C_CONTIGUOUS(out):
        return "is not C-contiguous"
    for tensor in inputs:
        if cnp.PyArray_Check(tensor) and overlaps(out, <cnp.ndarray>tensor):
            return f"overlaps the input of shape {shape_of(tensor)}"
    return None


cdef bint overlaps(cnp.ndarray out, cnp.ndarray tensor) except -1:
    if not cnp.PyArray_IS_C_CONTIGUOUS(tensor):
        # Exact, unless strides make that a hard problem: then it says yes.
        return np.may_share_memory(out, tensor, 100_000)
    return max(<size_t>out.data, <size_t>tensor.data) < min(
        <size_t>out.data + nbytes_of(out), <size_t>tensor.data + nbytes_of(tensor)
    )
