cimport numpy as cnp

from oarlock._core.kinds cimport Kind


cdef void convert(
    char* target, Kind goal, const char* source, Kind kind, Py_ssize_t count
) noexcept nogil
cdef cnp.ndarray converted(cnp.ndarray result, cnp.ndarray x)
cdef cnp.ndarray fill_item(str op, str name, value, cnp.dtype dtype)
