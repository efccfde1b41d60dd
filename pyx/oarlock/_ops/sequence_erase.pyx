"""sequence_erase: one pass marks the ids that stay, a bit each, and a second copies those.

The result's size and offsets come from the marks alone, so they hold even if x changes in between.
"""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memset

from oarlock._core.arguments cimport as_integers, as_profile
from oarlock._core.memory cimport (
    Buffer,
    any_int32,
    any_int64,
    cut,
    items_of,
    new_scratch,
    words_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, shape_of, size_of
from oarlock._core.threads cimport Task, has_avx2, run, share
from oarlock._engines.compaction cimport Picks, keep_picked, pick_by
from oarlock._engines.masks cimport bits_of, count_ones
from oarlock._engines.segments cimport (
    as_batch,
    check_ids,
    check_lod_given,
    check_rows,
    last_offset,
    lod_tensor,
)
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal


cdef extern from * nogil:
    "VECTORISED(mark_part) VECTORISED(move_offsets)"
    Task mark_part_for(bint avx2)
    Task move_offsets_for(bint avx2)

cnp.import_array()

cdef str OP = "sequence_erase"

cdef enum:
    TABLE_SPAN = 1 << 18  # tokens closer together than this are looked up, and others searched for
    SPAN_PER_ID = 256  # bytes of that table that are cleared in the time that one search takes

cdef struct Job:
    Picks kept  # first, so that a pointer to it is one to the job
    Buffer offsets
    Buffer tokens  # sorted, unless there is a table
    Buffer table  # for each id from the lowest token on, whether it stays; the last for all others
    int64_t lowest


def sequence_erase(x, tokens, *, out=None, profile="original"):
    """Remove the ids in `tokens` from every sequence of `x`. An emptied sequence stays.

    `x` is a LoDTensor of shape [N, 1], int32 or int64. Its sequences come from the last level.

    >>> sequence_erase(LoDTensor([[7], [1], [2], [9]], [[0, 2, 3, 4]]), [1, 2]).to_lists()
    [[7], [], [9]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray data, erased = as_integers(OP, "tokens", tokens)
    cdef tuple lod, inputs
    data, lod, inputs = as_batch(OP, x, True)
    cdef Job job
    job.tokens = items_of(erased)
    cdef int64_t span = check_tokens(&job)
    check_input(data, lod)

    data = packed(data)
    _table = index_tokens(&job, span, size_of(data))
    _marks = pick_by(mark_part_for(has_avx2()), &job.kept, data)

    cdef cnp.npy_intp[2] shape = [job.kept.count, 1]
    result = new_result(OP, 2, shape, dtype_of(data), out, inputs + (tokens,))
    job.offsets = items_of(lod[len(lod) - 1])
    run(move_offsets_for(has_avx2()), &job, 1, 8 * (job.offsets.length + job.kept.words.length))
    return lod_tensor(keep_picked(result, &job.kept, data), lod)


cdef int64_t check_tokens(Job* job) except -1:
    """Finds the lowest token, and returns the number of ids from it to the highest."""
    cdef const int64_t* tokens = <int64_t*>job.tokens.data
    cdef int64_t highest = INT32_MIN
    cdef Py_ssize_t i
    job.lowest = INT32_MAX
    for i in range(job.tokens.length):
        if not INT32_MIN <= tokens[i] <= INT32_MAX:
            detail = f"tokens[{i}] is {tokens[i]}, but must fit 32 bits"
            raise refusal(OP, "tokens_fit_int32", detail)
        job.lowest, highest = min(job.lowest, tokens[i]), max(highest, tokens[i])
    return max(highest - job.lowest + 1, 0)


cdef int check_input(cnp.ndarray data, tuple lod) except -1:
    check_ids(OP, data)
    if data.ndim != 2 or data.shape[1] != 1:
        raise refusal(OP, "one_column", f"x has shape {shape_of(data)}, but must be [N, 1]")
    check_lod_given(OP, lod)
    return check_rows(OP, data, last_offset(OP, lod, len(lod) - 1), len(lod) - 1)


cdef bytes index_tokens(Job* job, int64_t span, Py_ssize_t ids):
    """Makes the table and returns its memory, or else sorts the tokens."""
    cdef const int64_t* tokens = <int64_t*>job.tokens.data
    cdef Py_ssize_t i
    job.table = Buffer(NULL, 0, 1)
    if span >= TABLE_SPAN or span // SPAN_PER_ID > ids + job.tokens.length:
        qsort(job.tokens.data, job.tokens.length, 8, compare)
        return None
    table = new_scratch(span // 8 + 1)
    job.table = Buffer(words_of(table).data, span + 1, 1)
    memset(job.table.data, True, job.table.length)
    for i in range(job.tokens.length):
        cut(job.table, tokens[i] - job.lowest, 1)[0] = False
    return table


cdef int compare(const void* a, const void* b) noexcept nogil:
    return ((<int64_t*>a)[0] > (<int64_t*>b)[0]) - ((<int64_t*>a)[0] < (<int64_t*>b)[0])


cdef void mark_part "mark_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Buffer x = job.kept.mask
    cdef Py_ssize_t words = job.kept.words.length, kept = 0, word, count
    cdef const char* ids
    cdef uint64_t marks
    for word in range(share(words, part, parts), share(words, part + 1, parts)):
        count = min(x.length - 64 * word, 64)
        ids = cut(x, 64 * word, count)
        if job.table.length == 0:
            marks = marks_of(job, ids, count, x.itemsize, False)
        elif x.itemsize == 8:
            marks = marks_of(job, ids, count, 8, True)
        else:
            marks = marks_of(job, ids, count, 4, True)
        (<uint64_t*>cut(job.kept.words, word, 1))[0] = marks
        kept += count_ones(marks)
    job.kept.starts[part + 1] = kept


cdef inline uint64_t marks_of(
    const Job* job, const char* ids, Py_ssize_t count, Py_ssize_t itemsize, bint has_table
) noexcept nogil:
    """No branch depends on an id: stop tokens are common, and come in no pattern."""
    cdef uint64_t others = job.table.length - 1, lowest = job.lowest
    cdef uint32_t[64] places
    cdef char[64] stays
    cdef int64_t value
    cdef Py_ssize_t i
    if count < 64:
        memset(stays, False, 64)
    for i in range(count):
        value = (<any_int64*>ids)[i] if itemsize == 8 else (<any_int32*>ids)[i]
        if has_table:
            places[i] = min(<uint64_t>value - lowest, others)
        else:
            stays[i] = is_absent(value, <int64_t*>job.tokens.data, job.tokens.length)
    cdef Buffer table = job.table
    for i in range(count if has_table else 0):
        stays[i] = cut(table, places[i], 1)[0]
    return bits_of(stays)


cdef inline bint is_absent(int64_t value, const int64_t* tokens, size_t count) noexcept nogil:
    """There is at least one token."""
    while count > 1:
        tokens += count // 2 * (tokens[count // 2] <= value)
        count -= count // 2
    return tokens[0] != value


cdef void move_offsets "move_offsets"(void* shared, int part, int parts) noexcept nogil:
    """Each offset becomes the number of marks before it."""
    cdef Job* job = <Job*>shared
    cdef int64_t* offsets = <int64_t*>cut(job.offsets, 0, job.offsets.length)
    cdef const uint64_t* marks = <uint64_t*>cut(job.kept.words, 0, job.kept.words.length)
    cdef Py_ssize_t word = 0, kept = 0, left, i
    for i in range(job.offsets.length):
        while word < offsets[i] >> 6:
            kept += count_ones(marks[word])
            word += 1
        left = offsets[i] & 63
        offsets[i] = kept + (count_ones(marks[word] << 64 - left) if left else 0)
