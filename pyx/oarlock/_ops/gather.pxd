cimport numpy as cnp

from oarlock._engines.rows cimport Lookup


cdef cnp.ndarray gathered(
    str op,
    cnp.ndarray x,
    cnp.ndarray index,
    Lookup lookup,
    int rank,
    const cnp.npy_intp* shape,
    out,
    kind,
)
