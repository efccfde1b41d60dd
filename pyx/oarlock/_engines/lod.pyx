"""Hands a LoD on through a dense operator, whose kernel sees only the data."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_tensor, as_tuple
from oarlock._engines.segments cimport as_batch, lod_tensor

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.foreign import is_ragged, lod_of

cnp.import_array()


cdef bint is_batch(value) except -1:
    return is_ragged(value) or bool(lod_of(value))


cdef tuple split_lod(str op, str name, value, out):
    """Its data, and a copy of its levels. A plain tensor has none."""
    if not has_lod(value):
        return as_tensor(op, name, value), ()
    data, lod, held = as_batch(op, value, name == "ids", name)
    if cnp.PyArray_Check(out):
        for level in held[1:]:
            if np.shares_memory(out, level):
                raise refusal(op, "call.out_valid", f"out overlaps the LoD of {name}")
    return data, lod


cdef tuple split_lods(str op, xs, out):
    """The data of one or more inputs, and their LoDs."""
    inputs = as_tuple(op, "xs", xs)
    return tuple(zip(*[split_lod(op, f"input {n}", x, out) for n, x in enumerate(inputs, 1)]))


cdef with_lod(cnp.ndarray result, cnp.ndarray x, tuple lod):
    """The LoD stays only if the result has as many rows as `x`."""
    cdef Py_ssize_t rows = x.shape[0] if x.ndim else -1
    return lod_tensor(result, lod) if rows == (result.shape[0] if result.ndim else -1) else result


cdef passing_lod(str op, kernel, tuple arguments, out, profile):
    """Calls the kernel again, with only the data of its first argument."""
    data, lod = split_lod(op, "ids" if op == "embedding" else "x", arguments[0], out)
    return with_lod(kernel(data, *arguments[1:], out=out, profile=profile), data, lod)
