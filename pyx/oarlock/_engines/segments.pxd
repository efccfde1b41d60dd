cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.memory cimport Buffer


cdef tuple as_batch(str op, x, bint holds_ids, str name=*)
cdef lod_tensor(cnp.ndarray data, tuple lod)
cdef int check_ids(str op, cnp.ndarray data) except -1
cdef int check_lod_given(str op, tuple lod, kind=*) except -1
cdef int64_t last_offset(str op, tuple lod, Py_ssize_t level) except -1
cdef int check_rows(str op, cnp.ndarray data, int64_t rows, Py_ssize_t level) except -1
cdef int copy_padded(
    cnp.ndarray padded, cnp.ndarray rows, cnp.ndarray offsets, cnp.ndarray pad
) except -1
cdef Py_ssize_t first_of_part(Buffer offsets, int part, int parts) noexcept nogil
