cimport numpy as cnp

from oarlock._engines.indices cimport BadIndex, Lookup


cdef int take_rows(
    cnp.ndarray result, cnp.ndarray source, cnp.ndarray index, Lookup lookup, BadIndex* bad
) except -1
cdef cnp.ndarray gathered(
    str op,
    cnp.ndarray x,
    cnp.ndarray index,
    Lookup lookup,
    int rank,
    const cnp.npy_intp* shape,
    out,
    error_type,
)
