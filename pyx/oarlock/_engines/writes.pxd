cimport numpy as cnp

from oarlock._engines.indices cimport BadIndex, Lookup


cdef enum Mode:
    ASSIGN
    ADD
    CLEAR_AND_ADD  # a row that is named starts from zeros

cdef int check_summable(str op, str name, cnp.ndarray x) except -1
cdef int check_same_dtype(str op, str rule, str name, cnp.ndarray other, cnp.ndarray x) except -1

cdef Py_ssize_t items_from(cnp.ndarray x, int axis) noexcept
cdef cnp.ndarray new_offsets(Py_ssize_t count)
cdef cnp.ndarray row_offsets(cnp.ndarray x, cnp.ndarray index, Lookup lookup, BadIndex* bad)
cdef cnp.ndarray checked_offsets(str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup, kind)
cdef cnp.ndarray copy_of(str op, cnp.ndarray x, out, tuple inputs)
cdef cnp.ndarray zeros_like(str op, cnp.ndarray x, out, tuple inputs)
cdef int write_rows(
    cnp.ndarray result,
    int axis,
    Py_ssize_t width,
    cnp.ndarray offsets,
    cnp.ndarray values,
    Mode mode,
) except -1
