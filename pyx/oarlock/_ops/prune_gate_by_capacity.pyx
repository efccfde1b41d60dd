"""prune_gate_by_capacity: one pass over the gate, with each expert's quota counted down."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.arguments cimport as_indices, as_integer, as_profile
from oarlock._core.counts cimport check_int64_pair, copy_counts
from oarlock._core.memory cimport (
    AHEAD,
    GROUP,
    Buffer,
    any_int64,
    cut,
    items_of,
    mul_overflows,
    prefetch,
    read_once,
    seldom,
    words_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, nbytes_of, size_of
from oarlock._core.threads cimport run
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal

cnp.import_array()

cdef str OP = "prune_gate_by_capacity"

cdef struct Job:
    Buffer gate
    Buffer quotas
    Buffer out
    Py_ssize_t bad_slot  # or -1
    int64_t bad_expert


def prune_gate_by_capacity(
    gate_idx, expert_count, n_expert, n_worker, *, out=None, profile="original"
):
    """In flat order, keep each slot's expert while its quota lasts, and then write -1.

    `expert_count` holds the n_expert * n_worker quotas. A negative entry of `gate_idx` is passed
    through. Both tensors are int64.

    >>> prune_gate_by_capacity([1, 0, 1, 1], [1, 2], 2, 1).tolist()
    [1, 0, 1, -1]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray gate = as_indices(OP, "gate_idx", gate_idx)
    cdef cnp.ndarray quotas = as_indices(OP, "expert_count", expert_count)
    cdef int64_t experts = as_integer(OP, "n_expert", n_expert), entries
    cdef int64_t workers = as_integer(OP, "n_worker", n_worker)
    check_int64_pair(OP, "gate_idx", gate, "expert_count", quotas)
    if experts < 1 or workers < 1:
        raise refusal(
            OP,
            "sizes_positive",
            f"n_expert is {experts} and n_worker is {workers}, but both must be at least 1",
        )
    if mul_overflows(experts, workers, &entries) or entries != size_of(quotas):
        raise refusal(
            OP,
            "size_matches",
            f"expert_count has {size_of(quotas)} entries, but n_expert is {experts} and "
            f"n_worker is {workers}, and it needs one for each pair",
        )

    result = new_result(OP, gate.ndim, gate.shape, dtype_of(gate), out, (gate, quotas))
    gate, scratch = packed(gate), copy_counts(OP, "expert_count", packed(quotas))
    cdef Job job = Job(items_of(gate), words_of(scratch), items_of(result), -1, 0)
    run(prune, &job, 1, 2 * nbytes_of(gate))
    if job.bad_slot >= 0:
        raise refusal(
            OP,
            "expert_in_range",
            f"gate_idx.flat[{job.bad_slot}] is {job.bad_expert}, but there are {entries} experts",
        )
    return result


cdef void prune(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Job own = job[0]  # a local copy, so that its fields stay in registers
    cdef Py_ssize_t slot = 0
    while slot + GROUP <= own.gate.length and prune_slots(&own, slot, GROUP):
        slot += GROUP
    while slot < own.gate.length and own.bad_slot < 0 and prune_slots(&own, slot, 1):
        slot += 1
    job.bad_slot, job.bad_expert = own.bad_slot, own.bad_expert


cdef inline bint prune_slots(Job* job, Py_ssize_t first, int count) noexcept nogil:
    cdef const any_int64* gate = <any_int64*>cut(job.gate, first, count)
    cdef any_int64* out = <any_int64*>cut(job.out, first, count)
    cdef int64_t* quotas = <int64_t*>cut(job.quotas, 0, job.quotas.length) + 1
    cdef int64_t expert
    cdef int i
    prefetch(gate, AHEAD)
    prefetch(out, AHEAD)
    for i in range(count):
        expert = read_once(&gate[i])
        if not seldom(<uint64_t>expert + 1 >= <uint64_t>job.quotas.length):
            # No branch, and a quota for -1 too: the CPU cannot predict which slots are dropped.
            quotas[expert] -= 1
            out[i] = expert | quotas[expert] >> 63
        elif expert < 0:
            out[i] = expert
        else:
            job.bad_slot, job.bad_expert = first + i, expert
            return False
    return True
