"""tril and triu: in each row, one run is copied and the rest is cleared."""

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor
from oarlock._core.memory cimport Buffer, cut, items_of
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, nbytes_of, shape_of, size_of
from oarlock._core.threads cimport parts_for, run, share
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal

cnp.import_array()

cdef struct Job:
    Buffer target
    Buffer source
    Py_ssize_t rows  # of one matrix
    Py_ssize_t columns
    Py_ssize_t diagonal
    bint is_lower


def tril(x, diagonal=0, *, out=None, profile="original"):
    """Keep the items whose column is at most their row plus `diagonal`. The others are 0.

    >>> tril([[1, 2], [3, 4]]).tolist()
    [[1, 0], [3, 4]]
    """
    return triangle("tril", True, x, diagonal, out, profile)


def triu(x, diagonal=0, *, out=None, profile="original"):
    """Keep the items whose column is at least their row plus `diagonal`. The others are 0.

    >>> triu([[1, 2], [3, 4]]).tolist()
    [[1, 2], [0, 4]]
    """
    return triangle("triu", False, x, diagonal, out, profile)


cdef triangle(str op, bint is_lower, x, diagonal, out, profile):
    as_profile(op, profile)
    cdef cnp.ndarray source = as_tensor(op, "x", x)
    cdef int64_t offset = as_integer(op, "diagonal", diagonal)
    if source.ndim < 2:
        raise refusal(op, "has_matrices", f"x has shape {shape_of(source)}, but needs two axes")
    result = new_result(op, source.ndim, source.shape, dtype_of(source), out, (source, diagonal))
    cdef Py_ssize_t work = 2 * nbytes_of(result)
    if work == 0:
        return result
    source = packed(source)
    cdef Py_ssize_t rows = source.shape[source.ndim - 2], columns = source.shape[source.ndim - 1]
    offset = max(min(offset, columns), -rows)
    cdef Job job = Job(items_of(result), items_of(source), rows, columns, offset, is_lower)
    run(keep_part, &job, parts_for(work, size_of(result) // columns), work)
    return result


cdef void keep_part(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef Py_ssize_t count = job.target.length // job.columns, itemsize = job.target.itemsize
    cdef Py_ssize_t first = share(count, part, parts), row = first % job.rows, i, edge, rest
    for i in range(first, share(count, part + 1, parts)):
        target = cut(job.target, i * job.columns, job.columns)
        source = cut(job.source, i * job.columns, job.columns)
        edge = max(min(row + job.diagonal + job.is_lower, job.columns), 0) * itemsize
        rest = job.columns * itemsize - edge
        if job.is_lower:
            memcpy(target, source, edge)
            memset(target + edge, 0, rest)
        else:
            memset(target, 0, edge)
            memcpy(target + edge, source + edge, rest)
        row = row + 1 if row + 1 < job.rows else 0
