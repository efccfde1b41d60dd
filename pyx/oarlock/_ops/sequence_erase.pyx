"""sequence_erase: one pass marks the ids that stay, a bit each, and a second copies those.

The result's size and offsets come from the marks alone, so they hold even if x changes in between.
"""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t, uint64_t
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
    read_once,
    words_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, nbytes_of, shape_of
from oarlock._core.threads cimport MAX_THREADS, Task, has_avx2, parts_for, run, share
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
    "VECTORISED(mark_part) VECTORISED(keep_part) VECTORISED(move_offsets)"
    Task mark_part_for(bint avx2)
    Task keep_part_for(bint avx2)
    Task move_offsets_for(bint avx2)
    int count_bits "__builtin_popcountll"(uint64_t word)
    int lowest_bit "__builtin_ctzll"(uint64_t word)

cnp.import_array()

cdef str OP = "sequence_erase"

cdef enum:
    TABLE_SPAN = 1 << 18  # tokens closer together than this are looked up, and others searched for
    SPAN_PER_ID = 256  # bytes of that table that are cleared in the time that one search takes

cdef struct Job:
    Buffer x
    Buffer out
    Buffer offsets
    Buffer marks  # a bit for each id that stays, and at least one more
    Buffer tokens  # sorted, unless there is a table
    Buffer table  # for each id from the lowest token on, whether it stays; the last for all others
    int64_t lowest
    Py_ssize_t[MAX_THREADS + 1] kept  # by each part, and then by all parts before each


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
    job.x, job.offsets = items_of(data), items_of(lod[len(lod) - 1])
    _table, marks = index_tokens(&job, span), new_scratch(job.x.length // 64 + 1)
    job.marks = words_of(marks)
    cdef Py_ssize_t work = 2 * nbytes_of(data)
    cdef int parts = parts_for(work, job.marks.length), part
    run(mark_part_for(has_avx2()), &job, parts, work)
    job.kept[0] = 0
    for part in range(parts):
        job.kept[part + 1] += job.kept[part]

    cdef cnp.npy_intp[2] shape = [job.kept[parts], 1]
    result = new_result(OP, 2, shape, dtype_of(data), out, inputs + (tokens,))
    job.out = items_of(result)
    run(keep_part_for(has_avx2()), &job, parts, work)
    run(move_offsets_for(has_avx2()), &job, 1, 8 * (job.offsets.length + job.marks.length))
    return lod_tensor(result, lod)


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


cdef bytes index_tokens(Job* job, int64_t span):
    """Makes the table and returns its memory, or else sorts the tokens."""
    cdef const int64_t* tokens = <int64_t*>job.tokens.data
    cdef Py_ssize_t i
    job.table = Buffer(NULL, 0, 1)
    if span >= TABLE_SPAN or span // SPAN_PER_ID > job.x.length + job.tokens.length:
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
    cdef Py_ssize_t words = job.marks.length, kept = 0, word, count
    cdef const char* ids
    cdef uint64_t marks
    for word in range(share(words, part, parts), share(words, part + 1, parts)):
        count = min(job.x.length - 64 * word, 64)
        ids = cut(job.x, 64 * word, count)
        if job.table.length == 0:
            marks = marks_of(job, ids, count, job.x.itemsize, False)
        elif job.x.itemsize == 8:
            marks = marks_of(job, ids, count, 8, True)
        else:
            marks = marks_of(job, ids, count, 4, True)
        (<uint64_t*>cut(job.marks, word, 1))[0] = marks
        kept += count_bits(marks)
    job.kept[part + 1] = kept


cdef inline uint64_t marks_of(
    const Job* job, const char* ids, Py_ssize_t count, Py_ssize_t itemsize, bint has_table
) noexcept nogil:
    """No branch depends on an id: stop tokens are common, and come in no pattern."""
    cdef uint64_t marks = 0, others = job.table.length - 1, lowest = job.lowest
    cdef int64_t value
    cdef Py_ssize_t i
    for i in range(count - 1, -1, -1):
        value = read_once(<any_int64*>ids + i) if itemsize == 8 else read_once(<any_int32*>ids + i)
        if has_table:
            marks = 2 * marks + cut(job.table, min(<uint64_t>value - lowest, others), 1)[0]
        else:
            marks = 2 * marks + is_absent(value, <int64_t*>job.tokens.data, job.tokens.length)
    return marks


cdef inline bint is_absent(int64_t value, const int64_t* tokens, size_t count) noexcept nogil:
    """There is at least one token."""
    while count > 1:
        tokens += count // 2 * (tokens[count // 2] <= value)
        count -= count // 2
    return tokens[0] != value


cdef void keep_part "keep_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t words = job.marks.length, itemsize = job.x.itemsize, word
    cdef char* target = cut(job.out, job.kept[part], job.kept[part + 1] - job.kept[part])
    cdef const char* ids
    cdef uint64_t marks
    for word in range(share(words, part, parts), share(words, part + 1, parts)):
        marks = (<uint64_t*>cut(job.marks, word, 1))[0]
        ids = cut(job.x, 64 * word, min(job.x.length - 64 * word, 64))
        while marks:
            if itemsize == 8:
                (<any_int64*>target)[0] = (<any_int64*>ids)[lowest_bit(marks)]
            else:
                (<any_int32*>target)[0] = (<any_int32*>ids)[lowest_bit(marks)]
            target += itemsize
            marks &= marks - 1


cdef void move_offsets "move_offsets"(void* shared, int part, int parts) noexcept nogil:
    """Each offset becomes the number of marks before it."""
    cdef Job* job = <Job*>shared
    cdef int64_t* offsets = <int64_t*>cut(job.offsets, 0, job.offsets.length)
    cdef const uint64_t* marks = <uint64_t*>cut(job.marks, 0, job.marks.length)
    cdef Py_ssize_t word = 0, kept = 0, i
    for i in range(job.offsets.length):
        while word < offsets[i] >> 6:
            kept += count_bits(marks[word])
            word += 1
        offsets[i] = kept + count_bits(marks[word] & ((1ULL << (offsets[i] & 63)) - 1))
