"""limit_by_capacity: one pass over the counts, with each expert's room counted down."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_profile
from oarlock._core.counts cimport check_int64_pair, copy_counts
from oarlock._core.memory cimport Buffer, any_int64, cut, items_of, mul_overflows, words_of
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, nbytes_of, size_of
from oarlock._core.threads cimport Task, has_avx2, run
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal


cdef extern from *:
    "VECTORISED(serve_workers)"
    Task serve_workers_for(bint avx2)

cnp.import_array()

cdef str OP = "limit_by_capacity"

cdef struct Job:
    Buffer counts
    Buffer room
    Buffer out
    int64_t signs  # of all the counts, or-ed together


def limit_by_capacity(expert_count, capacity, n_worker, *, out=None, profile="original"):
    """Serve each expert's workers in order until its capacity is used up.

    `expert_count` is read flat as [n_worker, experts], and the result has its shape. Both
    tensors are int64.

    >>> limit_by_capacity([1, 2, 2, 8, 3, 6], [5, 5, 5], 2).tolist()
    [1, 2, 2, 4, 3, 3]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray counts = as_indices(OP, "expert_count", expert_count)
    cdef cnp.ndarray room = as_indices(OP, "capacity", capacity)
    cdef int64_t workers = as_integer(OP, "n_worker", n_worker), entries
    check_int64_pair(OP, "expert_count", counts, "capacity", room)
    if workers < 1:
        raise refusal(OP, "workers_positive", f"n_worker is {workers}, but must be at least 1")
    cdef Py_ssize_t experts = size_of(room), given = size_of(counts)
    if mul_overflows(workers, experts, &entries) or entries != given:
        raise refusal(
            OP,
            "size_matches",
            f"expert_count has {given} entries, but there are {workers} workers and "
            f"{experts} capacities, and it needs one for each pair",
        )

    result = new_result(OP, counts.ndim, counts.shape, dtype_of(counts), out, (counts, room))
    counts, scratch = packed(counts), copy_counts(OP, "capacity", packed(room))
    cdef Job job = Job(items_of(counts), words_of(scratch), items_of(result), 0)
    run(serve_workers_for(has_avx2()), &job, 1, 2 * nbytes_of(counts))
    if job.signs < 0:
        copy_counts(OP, "expert_count", counts)  # names the negative one
        raise refusal(OP, "counts_not_negative", "expert_count changed during the call")
    return result


cdef void serve_workers "serve_workers"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t experts = job.room.length - 1, row = 0, expert
    cdef int64_t* room = <int64_t*>cut(job.room, 1, experts)
    cdef const any_int64* counts
    cdef any_int64* out
    cdef int64_t count, served, signs = 0
    while row < job.counts.length:
        counts = <any_int64*>cut(job.counts, row, experts)
        out = <any_int64*>cut(job.out, row, experts)
        for expert in range(experts):
            count = counts[expert]
            signs |= count
            served = min(<uint64_t>count, <uint64_t>room[expert])  # unsigned, so nothing overflows
            out[expert] = served
            room[expert] -= served
        row += experts
    job.signs = signs
