# A job is `_scratch = start_job(...)`, then `add_copy` for each copy, then `run_job`.
# `copy_between`, `copy_view` and `copy_pieces` are the common ones.

cimport numpy as cnp
from cpython.object cimport PyObject

from oarlock._core.memory cimport Locality
from oarlock._engines.axes cimport Axis


cdef struct View:  # one side of a copy
    PyObject* array  # borrowed, so the caller keeps it alive
    Py_ssize_t offset  # of the first item, in bytes
    const cnp.npy_intp* strides  # in bytes; those of a source may be 0

cdef struct Copy:
    char* target
    const char* source
    Py_ssize_t size  # in bytes
    Axis* axes  # merged, and innermost first. Axis 0 is a run of bytes, contiguous on both sides.
    int rank

cdef struct CopyJob:
    Copy* copies
    Py_ssize_t count
    Axis* free_axes
    Py_ssize_t tiny  # bytes up to which a copy is made as soon as it is added
    Py_ssize_t written  # bytes
    Py_ssize_t read
    Py_ssize_t rows  # the size of the outermost axis, if all copies agree on it; otherwise 0
    PyObject* target  # the array of any one copy
    Locality locality
    # A Weave for the plane of an only copy, or for the rows of all; or NULL. Naming its type here
    # would have every operator's module compile the vector headers.
    const void* weave

cdef bytes start_job(CopyJob* job, Py_ssize_t copies, int rank)
cdef void add_copy(
    CopyJob* job, View target, View source, int rank, const cnp.npy_intp* shape
) noexcept
cdef void run_job(CopyJob* job, bint into_out) noexcept
cdef void copy_between(
    View target, View source, int rank, const cnp.npy_intp* shape, bint into_out
) noexcept
cdef void copy_view(cnp.ndarray result, View source, bint into_out) noexcept
cdef int copy_pieces(
    cnp.ndarray whole, tuple pieces, int axis, bint joining, bint into_out
) except -1

cdef cnp.ndarray broadcast_into(cnp.ndarray result, cnp.ndarray x, bint into_out)
cdef cnp.ndarray native(cnp.ndarray tensor)
cdef cnp.ndarray packed(cnp.ndarray tensor)
cdef cnp.ndarray stage_for(cnp.ndarray result, cnp.ndarray source)
cdef int unstage(cnp.ndarray result, cnp.ndarray stage) except -1


cdef inline View view_of(cnp.ndarray tensor, Py_ssize_t offset) noexcept:
    return View(<PyObject*>tensor, offset, tensor.strides)


cdef inline View restrided(
    cnp.ndarray tensor, Py_ssize_t offset, const cnp.npy_intp* strides
) noexcept:
    return View(<PyObject*>tensor, offset, strides)
