"""assign_pos in one pass with no counting: two walkers fill each group from its two ends.

One takes the first half of x forwards and fills groups downwards; the other takes the second half
backwards and fills them upwards. They meet in every group exactly when the counts are right.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._call cimport as_indices, dtype_of, new_int64, new_result, packed, shape_of
from oarlock._counts cimport check_int64_pair
from oarlock._memory cimport AHEAD, Buffer, any_int64, cut, items_of, prefetch, read_once
from oarlock._threads cimport parts_for, run

from oarlock._errors import NotFoundError, refusal

cnp.import_array()

cdef str OP = "assign_pos"

cdef enum:
    GAP = 16  # cursors between those of the two walkers, to keep them off each other's cache lines

cdef struct Job:
    Buffer x
    Buffer out
    Py_ssize_t experts
    int64_t* tops  # for each expert, the highest position still free
    int64_t* bottoms  # and the lowest
    bint failed


def assign_pos(x, cum_count, eff_num_len, *, out=None):
    """Group the flat slot indices of the gate `x` by expert, each group in descending order.

    A negative entry of `x` is a dropped slot. `cum_count[e]` counts the slots of experts 0 to e,
    and `eff_num_len` is the last of these counts. `x` and `cum_count` are int64.

    >>> assign_pos([[0, 2], [0, 2]], [2, 2, 4, 4], 4).tolist()
    [2, 0, 3, 1]
    """
    cdef cnp.ndarray gate = None if x is None else as_indices(OP, "x", x)
    cdef cnp.ndarray ends = None if cum_count is None else as_indices(OP, "cum_count", cum_count)
    length = as_length(eff_num_len)
    check(gate, ends, length)

    cdef Job job
    inputs = (gate, ends, eff_num_len)
    ends = packed(ends)
    job.experts, job.failed = cnp.PyArray_SIZE(ends), False
    cursors = new_int64(2 * job.experts + GAP)
    job.tops = <int64_t*>cut(items_of(cursors), 0, job.experts)
    job.bottoms = <int64_t*>cut(items_of(cursors), job.experts + GAP, job.experts)
    cdef cnp.npy_intp total = place_cursors(&job, <any_int64*>ends.data)
    if type(length) is not int or length != total:
        raise refusal(
            OP,
            "length_matches",
            f"eff_num_len is {length!r}, but must be one integer: {total}, where cum_count ends",
        )
    if total > cnp.PyArray_SIZE(gate):  # the counts cannot match: refuse before allocating
        raise fault_in_gate(packed(gate), ends)

    result = new_result(OP, 1, &total, dtype_of(gate), out, inputs)
    gate = packed(gate)
    job.x, job.out = items_of(gate), items_of(result)
    cdef Py_ssize_t work = 2 * cnp.PyArray_NBYTES(gate)
    run(walk, &job, parts_for(work, 2), work)
    if job.failed or not walkers_met(&job):
        raise fault_in_gate(gate, ends)
    return result


cdef as_length(eff_num_len):
    """An int if it holds one integer, and otherwise something else to show in the message."""
    if eff_num_len is None or type(eff_num_len) is int and eff_num_len.bit_length() < 64:
        return eff_num_len
    cdef cnp.ndarray length = as_indices(OP, "eff_num_len", eff_num_len)
    if cnp.PyArray_SIZE(length) == 1 and cnp.PyArray_ISINTEGER(length):
        return cnp.PyArray_GETITEM(length, length.data)
    return length


cdef int check(cnp.ndarray x, cnp.ndarray cum_count, length) except -1:
    if cum_count is None or length is None or x is None:
        name = "cum_count" if cum_count is None else "eff_num_len" if length is None else "x"
        raise refusal(OP, f"{name}_given", f"{name} is None", NotFoundError)
    check_int64_pair(OP, "cum_count", cum_count, "x", x)
    if cum_count.ndim != 1:
        raise refusal(
            OP, "cum_count_valid", f"cum_count has shape {shape_of(cum_count)}, but must be 1-d"
        )
    return 0


cdef int64_t place_cursors(Job* job, const any_int64* cum_count) except -1:
    cdef int64_t start = 0, end
    cdef Py_ssize_t expert
    for expert in range(job.experts):
        end = read_once(&cum_count[expert])
        if end < start:
            raise refusal(
                OP,
                "cum_count_valid",
                f"cum_count[{expert}] is {end}, but a running count cannot fall below {start}",
            )
        job.bottoms[expert], job.tops[expert] = start, end - 1
        start = end
    return start


cdef bint walkers_met(Job* job) noexcept:
    cdef int64_t apart = 0
    cdef Py_ssize_t expert
    for expert in range(job.experts):
        apart |= job.bottoms[expert] ^ (job.tops[expert] + 1)
    return apart == 0


cdef fault_in_gate(cnp.ndarray x, cnp.ndarray cum_count):
    """Counts the slots, which the walkers never do, to name the first fault."""
    cdef const any_int64* gate = <any_int64*>x.data
    cdef Py_ssize_t experts = cnp.PyArray_SIZE(cum_count), slot
    cdef cnp.ndarray counts = cnp.PyArray_ZEROS(1, <cnp.npy_intp*>&experts, cnp.NPY_INT64, 0)
    cdef int64_t expert
    for slot in range(cnp.PyArray_SIZE(x)):
        expert = read_once(&gate[slot])
        if expert >= experts:
            return refusal(
                OP,
                "expert_in_range",
                f"x.flat[{slot}] is {expert}, but cum_count covers {experts} experts",
            )
        if expert >= 0:
            (<int64_t*>counts.data)[expert] += 1
    start = 0
    for expert, (count, end) in enumerate(zip(counts.tolist(), cum_count.tolist())):
        if count != end - start:
            return refusal(
                OP,
                "counts_match",
                f"x has {count} slots of expert {expert}, but cum_count gives it {end - start}",
            )
        start = end
    return refusal(OP, "counts_match", "x or cum_count changed during the call")


cdef void walk(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t slots = job.x.length, half = slots // 2 if parts == 2 else slots
    if part == 0:
        if not walk_slots(job, job.tops, 0, half, 1):
            job.failed = True
    elif not walk_slots(job, job.bottoms, slots - 1, slots - half, -1):
        job.failed = True


cdef inline bint walk_slots(
    Job* job, int64_t* cursors, Py_ssize_t slot, Py_ssize_t count, Py_ssize_t direction
) noexcept nogil:
    cdef const any_int64* gate = <any_int64*>cut(job.x, 0, job.x.length)
    cdef any_int64* out = <any_int64*>cut(job.out, 0, job.out.length)
    cdef uint64_t experts = job.experts, total = job.out.length
    cdef Py_ssize_t stop = slot + count * direction
    cdef int64_t expert, position
    while slot != stop:
        expert = read_once(&gate[slot])
        if <uint64_t>expert < experts:
            position = cursors[expert]
            if <uint64_t>position >= total:
                return False
            cursors[expert] = position - direction
            out[position] = slot
            prefetch(out + position, -64 * direction)
        elif expert >= 0:
            return False
        slot += direction
    return True
