"""assign and cast: a copy, in the same dtype or in another."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.kinds cimport COMPLEX128, Kind, as_dtype, checked_kind
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of
from oarlock._engines.conversions cimport converted
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.strided cimport broadcast_into


cnp.import_array()


def assign(x, *, out=None, profile="original"):
    """A copy of `x`, in C order.

    >>> assign([1, 2]).tolist()
    [1, 2]
    """
    as_profile("assign", profile)
    if has_lod(x):
        return passing_lod("assign", assign, (x,), out, profile)
    cdef cnp.ndarray source = as_tensor("assign", "x", x)
    result = new_result("assign", source.ndim, source.shape, dtype_of(source), out, (source,))
    return broadcast_into(result, source, out is not None)


def cast(x, dtype, *, out=None, profile="original"):
    """Convert each item. Floats round to the nearest, and lose their fraction in an integer.

    >>> cast([-1.7, 0.5, 2.5], "int32").tolist()
    [-1, 0, 2]
    """
    as_profile("cast", profile)
    if has_lod(x):
        return passing_lod("cast", cast, (x, dtype), out, profile)
    cdef cnp.ndarray source = as_tensor("cast", "x", x)
    cdef cnp.dtype wanted = as_dtype("cast", dtype)
    cdef Kind kind = checked_kind("cast", "x", source.descr, COMPLEX128)
    cdef Kind goal = checked_kind("cast", "dtype", wanted, COMPLEX128)
    result = new_result("cast", source.ndim, source.shape, wanted, out, (source,))
    if kind == goal:
        return broadcast_into(result, source, out is not None)
    return converted(result, source)
