"""assign_pos in one pass with no counting: two walkers fill each group from its two ends.

One takes the first half of x forwards and fills groups downwards; the other takes the second half
backwards and fills them upwards. They meet in every group exactly when the counts are right.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from oarlock._core.arguments cimport as_indices, as_profile, is_int64
from oarlock._core.counts cimport check_int64_pair
from oarlock._core.memory cimport (
    AHEAD,
    GROUP,
    Buffer,
    any_int64,
    cut,
    items_of,
    new_scratch,
    prefetch,
    read_once,
    words_of,
    write_shared,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, shape_of, size_of
from oarlock._core.threads cimport exceeds_cache, parts_for, run
from oarlock._engines.strided cimport packed

from oarlock._core.errors import NotFoundError, refusal

cnp.import_array()

cdef str OP = "assign_pos"

cdef enum:
    SLOT_WORK = 48  # a scattered write costs as much as moving this many bytes
    LONG_GROUP = 512  # with shorter ones, two threads would contend for the same cache lines
    GAP = 16  # cursors between those of the two walkers, to keep them off each other's cache lines

cdef enum:  # what a loop is compiled to deal with
    DROPS = 1
    PREFETCHES = 2

cdef struct Job:
    Buffer x
    Buffer out
    Py_ssize_t experts
    # Dropped slots use cursor -1, which points outside the result.
    int64_t* tops  # for each expert, one past the highest position still free
    int64_t* bottoms  # and the lowest
    int64_t first_expert  # of those that have a slot
    int64_t last_expert
    bint drops
    bint uncached
    int64_t* failed  # outside the job, which the threads copy


def assign_pos(x, cum_count, eff_num_len, *, out=None, profile="original"):
    """Group the flat slot indices of the gate `x` by expert, each group in descending order.

    A negative entry of `x` is a dropped slot. `cum_count[e]` counts the slots of experts 0 to e,
    and `eff_num_len` is the last of these counts. `x` and `cum_count` are int64.

    >>> assign_pos([[0, 2], [0, 2]], [2, 2, 4, 4], 4).tolist()
    [2, 0, 3, 1]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray gate = None if x is None else as_indices(OP, "x", x)
    cdef cnp.ndarray ends = None if cum_count is None else as_indices(OP, "cum_count", cum_count)
    length = as_length(eff_num_len)
    check(gate, ends, length)

    cdef Job job
    inputs = (gate, ends, eff_num_len)
    ends = packed(ends)
    job.experts = size_of(ends)
    cursors = new_scratch(2 * job.experts + GAP + 1)
    job.tops = <int64_t*>cut(words_of(cursors), 0, 1 + job.experts) + 1
    job.bottoms = <int64_t*>cut(words_of(cursors), job.experts + GAP, 1 + job.experts) + 1
    cdef cnp.npy_intp total = place_cursors(&job, ends.data)
    if type(length) is not int or length != total:
        raise refusal(
            OP,
            "length_matches",
            f"eff_num_len is {length!r}, but must be the integer {total}, where cum_count ends",
        )
    if total > size_of(gate):  # the counts cannot match: refuse before allocating
        raise fault_in_gate(packed(gate), ends)

    result = new_result(OP, 1, &total, dtype_of(gate), out, inputs)
    gate = packed(gate)
    job.x, job.out = items_of(gate), items_of(result)
    if not fill_groups(&job):
        raise fault_in_gate(gate, ends)
    return result


cdef bint fill_groups(Job* job) noexcept:
    """False if x does not match the counts."""
    cdef Py_ssize_t slots = job.x.length, work = SLOT_WORK * slots
    cdef int64_t nowhere, failed = False
    cdef bint repairs = 0 < job.out.length < slots
    job.drops, job.uncached, job.failed = job.out.length < slots, exceeds_cache(work), &failed
    if job.out.length == 0:  # the dropped slots still need somewhere to go
        job.out = Buffer(<char*>&nowhere, 1, sizeof(nowhere))
    job.first_expert, job.last_expert = 0, job.experts - 1
    while repairs and job.tops[job.first_expert] == 0:
        job.first_expert += 1
    while repairs and job.bottoms[job.last_expert] == job.out.length:
        job.last_expert -= 1
    run(walk, job, parts_for(work, 2 if slots >= LONG_GROUP * job.experts else 1), work)
    if failed or memcmp(job.tops, job.bottoms, job.experts * sizeof(int64_t)):
        return False
    if repairs:
        repair_ends(job)
    return True


cdef as_length(eff_num_len):
    """An int if it holds one integer, and otherwise something else to show in the message."""
    if eff_num_len is None or is_int64(eff_num_len):
        return eff_num_len
    cdef cnp.ndarray length = as_indices(OP, "eff_num_len", eff_num_len)
    if size_of(length) == 1 and cnp.PyArray_ISINTEGER(length):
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


cdef int64_t place_cursors(Job* job, const char* cum_count) except -1:
    """Returns the total. Only the copy is checked, since another thread may rewrite cum_count."""
    cdef int64_t* ends = job.tops  # ends[-1] is 0, where the first group starts
    cdef Py_ssize_t experts = job.experts, expert
    cdef uint64_t signs = 0
    (ends - 1)[0] = 0
    memcpy(ends, cum_count, experts * sizeof(int64_t))
    for expert in range(experts):
        signs |= <uint64_t>ends[expert] | <uint64_t>ends[expert] - <uint64_t>ends[expert - 1]
    if signs >> 63:
        expert = 0
        while ends[expert] >= ends[expert - 1]:
            expert += 1
        raise refusal(
            OP,
            "cum_count_valid",
            f"cum_count[{expert}] is {ends[expert]}, but a running count cannot fall below "
            f"{ends[expert - 1]}",
        )
    memcpy(job.bottoms, ends - 1, experts * sizeof(int64_t))
    (job.bottoms - 1)[0] = ends[experts - 1]
    return ends[experts - 1]


cdef fault_in_gate(cnp.ndarray x, cnp.ndarray cum_count):
    """Counts the slots, which the walkers never do, to name the first fault."""
    cdef const any_int64* gate = <any_int64*>x.data
    cdef Py_ssize_t experts = size_of(cum_count), slot
    cdef cnp.ndarray counts = cnp.PyArray_ZEROS(1, <cnp.npy_intp*>&experts, cnp.NPY_INT64, 0)
    cdef int64_t expert
    for slot in range(size_of(x)):
        expert = read_once(&gate[slot])
        if expert >= experts:
            return refusal(
                OP,
                "expert_in_range",
                f"x.flat[{slot}] is {expert}, but cum_count has only {experts} experts",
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
    cdef Job job = (<Job*>shared)[0]  # a local copy, so that its fields stay in registers
    cdef Py_ssize_t slots = job.x.length, half = slots // 2 if parts == 2 else slots
    cdef bint in_range
    if part == 1:
        in_range = walk_slots(&job, slots - 1, slots - half, -1, DROPS | PREFETCHES)
    elif job.uncached:
        in_range = walk_slots(&job, 0, half, 1, DROPS | PREFETCHES)
    elif job.drops:
        in_range = walk_slots(&job, 0, half, 1, DROPS)
    else:
        in_range = walk_slots(&job, 0, half, 1, 0)
    if not in_range:
        write_shared(job.failed, True)


cdef inline bint walk_slots(
    Job* job, Py_ssize_t slot, Py_ssize_t count, Py_ssize_t step, int features
) noexcept nogil:
    cdef Py_ssize_t stop = slot + count * step, grouped = stop - count % GROUP * step
    while slot != grouped and place(job, slot, GROUP, step, features):
        slot += GROUP * step
    if slot != grouped:
        return False
    while slot != stop and place(job, slot, 1, step, features):
        slot += step
    return slot == stop


cdef inline bint place(
    Job* job, Py_ssize_t slot, int count, Py_ssize_t step, int features
) noexcept nogil:
    cdef Py_ssize_t lowest = slot if step > 0 else slot + 1 - count
    cdef const any_int64* gate = <any_int64*>cut(job.x, lowest, count)
    cdef int64_t* cursors = job.tops if step > 0 else job.bottoms
    cdef any_int64* out = <any_int64*>cut(job.out, 0, job.out.length)
    cdef int64_t[GROUP] experts, positions
    cdef int64_t expert, signs = 0, last = job.out.length - 1
    cdef int i
    if features & PREFETCHES:
        prefetch(gate, AHEAD * step)
    for i in range(count):
        experts[i] = read_once(&gate[i if step > 0 else count - 1 - i])
    for i in range(count):
        expert = experts[i]
        if expert >= job.experts if features & DROPS else <uint64_t>expert >= <uint64_t>job.experts:
            return False
        if features & DROPS:
            expert |= expert >> 63
        positions[i] = cursors[expert] - (step > 0)
        cursors[expert] -= step
        signs |= positions[i]
    if not features & DROPS and signs < 0:
        return False
    for i in range(count):
        # A branch on dropped slots would be unpredictable, so they are written to an end of the
        # result, which is repaired afterwards. So are the slots of an overfull group.
        if features & DROPS:
            positions[i] = max(positions[i], 0) if step > 0 else min(positions[i], last)
        write_shared(out + positions[i], slot + i * step)  # so both walkers may write one place
        if features & PREFETCHES:
            prefetch(out + positions[i], -64 * step)
    return True


cdef void repair_ends(Job* job) noexcept:
    """Rewrites the first group's highest slot and the last group's lowest, once all have met."""
    cdef const any_int64* gate = <any_int64*>cut(job.x, 0, job.x.length)
    cdef any_int64* out = <any_int64*>cut(job.out, 0, job.out.length)
    cdef Py_ssize_t high = job.x.length - 1, low = 0
    while high > 0 and gate[high] != job.first_expert:
        high -= 1
    while low < job.x.length - 1 and gate[low] != job.last_expert:
        low += 1
    out[0], out[job.out.length - 1] = high, low
