"""limit_by_capacity: one pass over the counts, with each expert's room counted down."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._call cimport as_indices, as_integer, dtype_of, new_result
from oarlock._counts cimport check_int64_pair, copy_counts
from oarlock._memory cimport Buffer, any_int64, cut, items_of, mul_overflows
from oarlock._threads cimport run

from oarlock._errors import refusal

cnp.import_array()

cdef str OP = "limit_by_capacity"

cdef struct Job:
    Buffer counts
    Buffer room
    Buffer out


def limit_by_capacity(expert_count, capacity, n_worker, *, out=None):
    """Serve each expert's workers in order until its capacity is used up.

    `expert_count` is read flat as [n_worker, experts], and the result has its shape. Both
    tensors are int64.

    >>> limit_by_capacity([1, 2, 2, 8, 3, 6], [5, 5, 5], 2).tolist()
    [1, 2, 2, 4, 3, 3]
    """
    cdef cnp.ndarray counts = as_indices(OP, "expert_count", expert_count)
    cdef cnp.ndarray room = as_indices(OP, "capacity", capacity)
    cdef int64_t workers = as_integer(OP, "n_worker", n_worker), entries
    check_int64_pair(OP, "expert_count", counts, "capacity", room)
    if workers < 1:
        raise refusal(OP, "workers_positive", f"n_worker is {workers}, but must be at least 1")
    cdef Py_ssize_t experts = cnp.PyArray_SIZE(room), given = cnp.PyArray_SIZE(counts)
    if mul_overflows(workers, experts, &entries) or entries != given:
        raise refusal(
            OP,
            "size_matches",
            f"expert_count has {given} entries, but there are {workers} workers and "
            f"{experts} capacities",
        )

    result = new_result(OP, counts.ndim, counts.shape, dtype_of(counts), out, (counts, room))
    counts, room = copy_counts(OP, "expert_count", counts), copy_counts(OP, "capacity", room)
    cdef Job job = Job(items_of(counts), items_of(room), items_of(result))
    run(serve_workers, &job, 1, 2 * cnp.PyArray_NBYTES(counts))
    return result


cdef void serve_workers(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t experts = job.room.length, row = 0, expert
    cdef int64_t* room = <int64_t*>cut(job.room, 0, experts)
    cdef const int64_t* counts
    cdef any_int64* out
    cdef int64_t served
    while row < job.counts.length:
        counts = <int64_t*>cut(job.counts, row, experts)
        out = <any_int64*>cut(job.out, row, experts)
        for expert in range(experts):
            served = min(counts[expert], room[expert])
            out[expert] = served
            room[expert] -= served
        row += experts
