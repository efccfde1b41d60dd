"""Keeps what a mask picks.

The mask is read once, into bits of our own. So another thread cannot change it between the count
that sizes the result and the pass that writes it.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from oarlock._core.kinds cimport BOOL, UINT8, Kind, kind_of
from oarlock._core.memory cimport Buffer, cut, items_of, new_scratch, words_of
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, nbytes_of
from oarlock._core.threads cimport WITH_AVX512, Task, has_avx2, parts_for, run, share, vectors
from oarlock._engines.conversions cimport convert
from oarlock._engines.masks cimport bits_of, compress, count_ones, mark_wide, trailing_zeros

import numpy as np

cdef extern from *:
    "VECTORISED(mark_part)"
    Task mark_part_for(bint avx2)

cnp.import_array()

cdef enum:
    WORDS = 128  # of 64 items each, which are converted at once
    SPARSE = 2  # items of a word, on average, that are quicker moved one by one

cdef struct Writing:
    const Picks* picks
    Buffer target
    Buffer source
    int rank
    const cnp.npy_intp* shape


cdef bytes pick(Picks* picks, cnp.ndarray mask):
    """Marks the items of a packed tensor of numbers that are not 0. Keep what it returns."""
    return pick_by(mark_part_for(has_avx2()), picks, mask)


cdef bytes pick_by(Task marker, Picks* picks, cnp.ndarray mask):
    """`pick`, with another test. Each part of `marker` fills its share of the words, and puts the
    number of their ones in the next part's start.
    """
    cdef int part
    picks.mask, picks.kind = items_of(mask), kind_of(mask.descr)
    scratch = new_scratch((picks.mask.length + 63) // 64)
    picks.words, picks.work = words_of(scratch), nbytes_of(mask) + 4 * picks.mask.length
    picks.parts, picks.starts[0] = parts_for(picks.work, picks.words.length), 0
    run(marker, picks, picks.parts, picks.work)
    for part in range(picks.parts):
        picks.starts[part + 1] += picks.starts[part]
    picks.count = picks.starts[picks.parts]
    return scratch


cdef cnp.ndarray keep_picked(cnp.ndarray result, const Picks* picks, cnp.ndarray x):
    """Fills `result` and returns it. `x` is packed, and has the mask's size."""
    cdef Writing job = Writing(picks, items_of(result), items_of(x), 1, NULL)
    run(write_items, &job, picks.parts, picks.work)
    return result


cdef cnp.ndarray places_of(str op, const Picks* picks, cnp.ndarray mask):
    cdef cnp.npy_intp[2] shape = [picks.count, mask.ndim]
    result = new_result(op, 2, shape, np.dtype(np.int64), None, None)
    cdef Writing job = Writing(picks, items_of(result), picks.mask, mask.ndim, mask.shape)
    if picks.count:
        run(write_places, &job, picks.parts, picks.work)
    return result


cdef void mark_part "mark_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Picks* picks = <Picks*>shared
    cdef Py_ssize_t first = share(picks.words.length, part, parts), count = 0, items, words, i
    cdef Py_ssize_t stop = share(picks.words.length, part + 1, parts)
    cdef Kind kind = UINT8 if picks.kind == BOOL else picks.kind
    cdef char[64 * WORDS] converted
    cdef const char* truths
    cdef bint is_wide = vectors() == WITH_AVX512
    while first < stop:
        words = min(stop - first, <Py_ssize_t>WORDS)
        items = min(64 * words, picks.mask.length - 64 * first)
        truths = cut(picks.mask, 64 * first, items)
        if picks.mask.itemsize > 1 or items % 64:
            memset(&converted[64 * words - 64], 0, 64)
            convert(converted, BOOL, truths, kind, items)
            truths = converted
        marks = <uint64_t*>cut(picks.words, first, words)
        if is_wide:
            count += mark_wide(marks, truths, words)
        else:
            for i in range(words):
                marks[i] = bits_of(truths + 64 * i)
                count += count_ones(marks[i])
        first += words
    picks.starts[part + 1] = count


cdef void write_items(void* shared, int part, int parts) noexcept nogil:
    cdef Writing job = (<Writing*>shared)[0]
    cdef Py_ssize_t size = job.source.itemsize
    if size == 4:
        move_items(job, part, parts, 4)
    elif size == 8:
        move_items(job, part, parts, 8)
    elif size == 2:
        move_items(job, part, parts, 2)
    else:
        move_items(job, part, parts, size)


cdef inline void move_items(Writing job, int part, int parts, Py_ssize_t size) noexcept nogil:
    cdef const Picks* picks = job.picks
    cdef char* target = cut(
        job.target, picks.starts[part], picks.starts[part + 1] - picks.starts[part]
    )
    cdef Py_ssize_t i
    cdef uint64_t word
    cdef Py_ssize_t length = picks.words.length
    cdef Py_ssize_t first = share(length, part, parts), stop = share(length, part + 1, parts)
    cdef const uint64_t* words = <uint64_t*>picks.words.data
    cdef char* moved = target
    if vectors() == WITH_AVX512 and size in (1, 2, 4, 8) and picks.count > SPARSE * length:
        end, source = cut(job.target, picks.starts[part + 1], 0), cut(job.source, 64 * first, 0)
        first += compress(&moved, end, source, words + first, stop - first, size)
        target = moved
    for i in range(first, stop):
        word = words[i]
        if word == <uint64_t>-1:
            memcpy(target, cut(job.source, 64 * i, 64), 64 * size)
            target, word = target + 64 * size, 0
        while word:
            memcpy(target, job.source.data + (64 * i + trailing_zeros(word)) * size, size)
            target, word = target + size, word & word - 1


cdef void write_places(void* shared, int part, int parts) noexcept nogil:
    cdef Writing job = (<Writing*>shared)[0]
    if job.rank == 1:
        list_places(job, part, parts, 1)
    elif job.rank == 2:
        list_places(job, part, parts, 2)
    else:
        list_places(job, part, parts, job.rank)


cdef inline void list_places(Writing job, int part, int parts, int rank) noexcept nogil:
    """Only on a new row are the other axes worked out."""
    cdef const Picks* picks = job.picks
    cdef Py_ssize_t count = picks.starts[part + 1] - picks.starts[part]
    cdef int64_t* target = <int64_t*>cut(job.target, picks.starts[part] * rank, count * rank)
    cdef Py_ssize_t columns = job.shape[rank - 1], row_start = -columns, position, row, i
    cdef int64_t[MAX_RANK] index
    cdef uint64_t word
    cdef int dim
    index[0] = 0
    cdef Py_ssize_t length = picks.words.length
    for i in range(share(length, part, parts), share(length, part + 1, parts)):
        word, position = (<uint64_t*>picks.words.data)[i], 64 * i - row_start
        if position + 64 <= columns:
            target = list_in_row(target, index, rank, position, word)
            continue
        while word:
            position, word = 64 * i + trailing_zeros(word), word & word - 1
            if position - row_start >= columns:
                row = position // columns
                row_start = row * columns
                for dim in range(rank - 2, 0, -1):
                    index[dim], row = row % job.shape[dim], row // job.shape[dim]
                index[0] = row
            target = list_one(target, index, rank, position - row_start)


cdef inline int64_t* list_in_row(
    int64_t* target, const int64_t* index, int rank, Py_ssize_t first, uint64_t word
) noexcept nogil:
    cdef Py_ssize_t column
    if word == <uint64_t>-1:
        for column in range(first, first + 64):
            target = list_one(target, index, rank, column)
        return target
    while word:
        target, word = list_one(target, index, rank, first + trailing_zeros(word)), word & word - 1
    return target


cdef inline int64_t* list_one(
    int64_t* target, const int64_t* index, int rank, Py_ssize_t column
) noexcept nogil:
    """Returns where the next one goes."""
    cdef int dim
    for dim in range(rank - 1):
        target[dim] = index[dim]
    target[rank - 1] = column
    return target + rank
