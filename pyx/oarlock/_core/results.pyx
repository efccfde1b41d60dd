"""The array that a call fills: new memory, or an `out` that is fit for use."""

cimport numpy as cnp
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t

from oarlock._core.blocks cimport gets_block, start_using_blocks, stop_using_blocks
from oarlock._core.memory cimport mul_overflows
from oarlock._core.tensors cimport MAX_RANK, as_shape, nbytes_of, shape_of

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.foreign import masked_items


cdef extern from "numpy/arrayobject.h":
    # It steals a reference to the dtype.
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

cnp.import_array()

cdef Py_ssize_t numpy_max_rank = 32 if np.__version__.startswith("1.") else MAX_RANK
cdef object ndarray = np.ndarray


cdef cnp.ndarray new_array(int rank, const cnp.npy_intp* shape, cnp.dtype dtype):
    if dtype.itemsize == 0:  # NumPy's C API would widen S0 and U0 by a character that nobody writes
        return ndarray(as_shape(rank, shape), dtype)
    cdef int64_t size = dtype.itemsize
    for axis in range(rank):
        mul_overflows(size, shape[axis], &size)  # NumPy refuses one that does
    if not gets_block(size):
        return allocate(rank, shape, dtype)
    previous = start_using_blocks()
    try:
        return allocate(rank, shape, dtype)
    finally:
        stop_using_blocks(previous)


cdef inline cnp.ndarray allocate(int rank, const cnp.npy_intp* shape, cnp.dtype dtype):
    Py_INCREF(dtype)
    return <cnp.ndarray>PyArray_NewFromDescr(
        <PyTypeObject*>ndarray, dtype, rank, shape, NULL, NULL, 0, NULL
    )


cdef cnp.ndarray new_result(
    str op, Py_ssize_t rank, const cnp.npy_intp* shape, cnp.dtype dtype, out, tuple inputs
):
    """The array to fill: a new one, or `out` if it is fit for use beside these inputs."""
    cdef int64_t size = max(dtype.itemsize, 1)
    cdef Py_ssize_t axis
    if rank > numpy_max_rank:
        detail = f"the result has rank {rank}, but NumPy allows at most {numpy_max_rank}"
        raise refusal(op, "call.result_fits", detail)
    for axis in range(rank):
        if mul_overflows(size, max(shape[axis], 1), &size):
            raise refusal(
                op,
                "call.result_fits",
                f"a result of shape {as_shape(rank, shape)} in {dtype} has 2**63 bytes or more",
            )
    if out is None:
        return new_array(rank, shape, dtype)
    fault = fault_of_out(out, rank, shape, dtype, inputs)
    if fault:
        raise refusal(op, "call.out_valid", f"out {fault}")
    return <cnp.ndarray>out


cdef str fault_of_out(
    given, Py_ssize_t rank, const cnp.npy_intp* shape, cnp.dtype dtype, tuple inputs
):
    if not cnp.PyArray_Check(given):
        return f"must be an ndarray, not {type(given).__name__}"
    cdef cnp.ndarray out = <cnp.ndarray>given
    if out.descr is not dtype and out.descr != dtype:
        return f"is {out.descr}, but the result is {dtype}"
    if out.ndim != rank or not cnp.PyArray_CompareLists(out.shape, <cnp.npy_intp*>shape, rank):
        return f"has shape {shape_of(out)}, but the result has shape {as_shape(rank, shape)}"
    if not cnp.PyArray_ISWRITEABLE(out):
        return "is read-only"
    if not cnp.PyArray_IS_C_CONTIGUOUS(out):
        return "is not C-contiguous"
    if not cnp.PyArray_CheckExact(out) and masked_items(out).any():
        return "has masked items, which would hide the result's"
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
