cimport numpy as cnp


cdef bint is_batch(value) except -1
cdef tuple split_lod(str op, str name, value, out)
cdef tuple split_lods(str op, xs, out)
cdef with_lod(cnp.ndarray result, cnp.ndarray x, tuple lod)
cdef passing_lod(str op, kernel, tuple arguments, out, profile)


cdef inline bint has_lod(value) except -1:
    return not (cnp.PyArray_CheckExact(value) or type(value) is list) and is_batch(value)


cdef inline bint any_has_lod(xs) except -1:
    if isinstance(xs, (list, tuple)):
        for x in xs:
            if has_lod(x):
                return True
    return False
