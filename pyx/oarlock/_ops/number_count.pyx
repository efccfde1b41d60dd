"""number_count: a histogram, with several counters a number so that a run of one cannot stall."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from oarlock._core.arguments cimport as_indices, as_integer, as_profile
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
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, is_signed, nbytes_of
from oarlock._core.threads cimport parts_for, run, share
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal, wrong_integers

cnp.import_array()

cdef str OP = "number_count"

cdef enum:
    LANES = 4
    DENSE = 16  # numbers for each counter, from which the lanes are worth clearing and summing

cdef struct Job:
    Buffer numbers
    Buffer out
    Buffer lanes
    Py_ssize_t lane_length


def number_count(numbers, upper_range, *, out=None, profile="original"):
    """Count how often each of 0 .. upper_range - 1 occurs in the int64 `numbers`.

    Anything else, such as a dropped slot's -1, is skipped.

    >>> number_count([[0, 2], [0, 2]], 6).tolist()
    [2, 0, 2, 0, 0, 0]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray source = as_indices(OP, "numbers", numbers)
    cdef cnp.npy_intp length = as_integer(OP, "upper_range", upper_range)
    if not is_signed(source, 8):
        raise refusal(OP, "int64", wrong_integers("numbers", source.descr, "int64"))
    if length < 0:
        raise refusal(OP, "range_not_negative", f"upper_range is {length}, but cannot be negative")

    result = new_result(OP, 1, &length, dtype_of(source), out, (source,))
    source = packed(source)
    cdef Job job
    job.numbers, job.out = items_of(source), items_of(result)
    job.lane_length = length + 9  # one counter for skipped numbers, and 8 of padding
    cdef Py_ssize_t work = nbytes_of(source) + nbytes_of(result)
    cdef Py_ssize_t most_parts = job.numbers.length // DENSE // job.lane_length
    if most_parts == 0:
        run(count_directly, &job, 1, work)
        return result
    cdef int parts = parts_for(work, most_parts)
    lanes = new_scratch(parts * LANES * job.lane_length)
    job.lanes = words_of(lanes)
    run(count_in_lanes, &job, parts, work)
    sum_lanes(&job, parts)
    return result


cdef void count_directly(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef const any_int64* numbers = <any_int64*>cut(job.numbers, 0, job.numbers.length)
    cdef any_int64* counts = <any_int64*>cut(job.out, 0, job.out.length)
    cdef uint64_t number
    cdef Py_ssize_t i
    memset(counts, 0, job.out.length * sizeof(int64_t))
    for i in range(job.numbers.length):
        number = read_once(&numbers[i])
        if number < <uint64_t>job.out.length:
            counts[number] += 1


cdef void count_in_lanes(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef Py_ssize_t first = share(job.numbers.length, part, parts), i = 0, lane
    cdef Py_ssize_t count = share(job.numbers.length, part + 1, parts) - first
    cdef const any_int64* numbers = <any_int64*>cut(job.numbers, first, count)
    cdef Py_ssize_t own = LANES * job.lane_length
    cdef int64_t* lanes = <int64_t*>cut(job.lanes, part * own, own)
    cdef uint64_t skipped = job.out.length, number
    cdef uint64_t[GROUP] group
    memset(lanes, 0, own * sizeof(int64_t))
    while i + GROUP <= count:
        prefetch(numbers + i, AHEAD)
        for lane in range(GROUP):
            group[lane] = read_once(&numbers[i + lane])
        for lane in range(GROUP):
            lanes[min(group[lane], skipped) * LANES + lane % LANES] += 1
        i += GROUP
    for i in range(i, count):
        number = read_once(&numbers[i])
        lanes[min(number, skipped) * LANES] += 1


cdef void sum_lanes(Job* job, int parts) noexcept:
    cdef any_int64* counts = <any_int64*>cut(job.out, 0, job.out.length)
    cdef const int64_t* counters
    cdef Py_ssize_t part, number, lane
    memset(counts, 0, job.out.length * sizeof(int64_t))
    for part in range(parts):
        counters = <int64_t*>cut(job.lanes, part * LANES * job.lane_length, LANES * job.out.length)
        for number in range(job.out.length):
            for lane in range(LANES):
                counts[number] += counters[number * LANES + lane]
