"""topk and argsort. Each index shares a 64-bit word with its key, and NumPy's vector sort orders
the words. So equal items keep their order.
"""

cimport numpy as cnp
from libc.stdint cimport int8_t, int64_t, uint64_t
from libc.string cimport memset

from oarlock._core.arguments cimport as_flag, as_integer, as_profile, as_tensor, follows_3_3
from oarlock._core.kinds cimport FLOAT64, Kind, checked_kind
from oarlock._core.memory cimport (
    Buffer,
    any_int16,
    any_int32,
    any_int64,
    cut,
    items_of,
    new_scratch,
    words_of,
)
from oarlock._core.results cimport new_array, new_result
from oarlock._core.sizes cimport axis_among
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, shape_of, size_of
from oarlock._core.threads cimport Task, parts_for, run, share, vectors
from oarlock._engines.keys cimport (
    RANKS,
    Order,
    best_few,
    bits_t,
    floats_reaching,
    key_of,
    kth_of_lanes,
    least_key,
    order_for,
    sign_for,
)
from oarlock._engines.masks cimport bits_of, trailing_zeros
from oarlock._engines.strided cimport broadcast_into, packed

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_3_3

cdef extern from *:
    """
    WIDE_TASK(sort_part)
    static void break_ties(uint64_t *, Py_ssize_t, const char *, int, const void *, int, uint64_t)
        __attribute__((noinline));
    #define sorter_of(dtype) PyDataType_GetArrFuncs((PyArray_Descr *)(dtype))->sort[NPY_QUICKSORT]
    """
    ctypedef int (*Sorter "PyArray_SortFunc *")(
        void* items, cnp.npy_intp count, void* array
    ) noexcept nogil
    Task sort_part_for(int vectors)
    Sorter sorter_of(cnp.dtype dtype)
    int leading_zeros "__builtin_clzll"(uint64_t word) nogil

cnp.import_array()

cdef enum:
    STRETCH = 64  # items that are held against the bar at once
    LANES = 16
    SAMPLE = 4096  # items from which the first bar is found
    STRUCK = 4  # items that are sooner found one by one than sorted
    FEW = 16  # words that are sorted by counting

cdef struct Job:
    Buffer source
    Buffer values
    Buffer places
    Buffer scratch
    Py_ssize_t size  # of a line
    Py_ssize_t k
    Py_ssize_t room  # words of scratch for each part
    Order order

cdef cnp.dtype LONG = np.dtype(np.int64)
cdef Sorter sort_words = sorter_of(np.dtype(np.uint64))


def topk(x, k, axis=-1, largest=True, sorted=True, *, profile="original"):
    """The `k` largest or smallest items along `axis`, the best first, and their int64 indices.

    >>> [each.tolist() for each in topk([3, 9, 1, 9], 3)]
    [[9, 9, 3], [1, 3, 0]]
    """
    cdef bint is_from_3_3 = follows_3_3("topk", profile)
    cdef cnp.ndarray source = as_tensor("topk", "x", x)
    cdef int64_t count = as_integer("topk", "k", k), given = as_integer("topk", "axis", axis)
    cdef bint descends = as_flag("topk", "largest", largest)
    as_flag("topk", "sorted", sorted)
    cdef Kind kind = checked_kind("topk", "x", source.descr, FLOAT64)
    cdef int along = axis_among("topk", "axis", given, source.ndim or 1)
    cdef Py_ssize_t size = source.shape[along] if source.ndim else 1
    if count < 1:
        raise refusal("topk", "k_positive", f"k is {count}, but must be 1 or more")
    if size_of(source) == 0 and not is_from_3_3:
        detail = f"x has shape {shape_of(source)}, but must not be empty"
        raise refusal("topk", "not_empty", detail + PADDLE_3_3.allows_that * (count <= size))
    if count > size:
        rule = "k_within_axis" if size_of(source) and source.ndim else "unused_k_within_axis"
        raise refusal("topk", rule, f"k is {count}, but axis {along} has size {size}")
    return first_in_order("topk", source, along, count, order_for(kind, descends, RANKS))


def argsort(x, axis=-1, descending=False, stable=False, *, profile="original"):
    """The items sorted along `axis`, and their int64 indices. This sort is always stable.

    >>> [each.tolist() for each in argsort([3, 1, 2])]
    [[1, 2, 3], [1, 2, 0]]
    """
    as_profile("argsort", profile)
    cdef cnp.ndarray source = as_tensor("argsort", "x", x)
    cdef int64_t given = as_integer("argsort", "axis", axis)
    cdef bint descends = as_flag("argsort", "descending", descending)
    as_flag("argsort", "stable", stable)
    cdef Kind kind = checked_kind("argsort", "x", source.descr, FLOAT64)
    cdef int along = axis_among("argsort", "axis", given, source.ndim or 1)
    cdef Py_ssize_t size = source.shape[along] if source.ndim else 1
    return first_in_order("argsort", source, along, size, order_for(kind, descends, RANKS))


cdef tuple first_in_order(str op, cnp.ndarray x, int along, Py_ssize_t k, Order order):
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int last = x.ndim - 1, dim
    if along < last and size_of(x):
        found = first_in_order(op, cnp.PyArray_SwapAxes(x, along, last), last, k, order)
        return tuple([copy_of(cnp.PyArray_SwapAxes(each, along, last)) for each in found])
    for dim in range(x.ndim):
        shape[dim] = k if dim == along else x.shape[dim]
    values = new_result(op, x.ndim, shape, dtype_of(x), None, None)
    places = new_result(op, x.ndim, shape, LONG, None, None)
    if size_of(x) == 0:
        return values, places
    x = packed(x)
    cdef Py_ssize_t size = x.shape[last] if x.ndim else 1
    cdef Py_ssize_t work = 4 * nbytes_of(x) + 8 * nbytes_of(places)
    cdef Py_ssize_t room = 0 if k == size else min(2 * k + STRETCH, size) + STRETCH
    cdef int parts = parts_for(work, size_of(x) // size)
    scratch = new_scratch(parts * room)
    cdef Job job = Job(
        items_of(x), items_of(values), items_of(places), words_of(scratch), size, k, room, order
    )
    run(sort_part_for(vectors()), &job, parts, work)
    return values, places


cdef cnp.ndarray copy_of(cnp.ndarray view):
    return broadcast_into(new_array(view.ndim, view.shape, view.descr), view, False)


cdef void sort_part "sort_part"(void* shared, int part, int parts) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t lines = job.source.length // job.size, line
    cdef bint strikes_out = job.order.is_wide and job.size <= STRETCH and job.k <= STRUCK
    for line in range(share(lines, part, parts), share(lines, part + 1, parts)):
        items = cut(job.source, line * job.size, job.size)
        if strikes_out and strike_out(job, <const any_int32*>items, line):
            continue
        if job.source.itemsize == 1:
            sort_line(job, <const int8_t*>items, line, part)
        elif job.source.itemsize == 2:
            sort_line(job, <const any_int16*>items, line, part)
        elif job.source.itemsize == 4:
            sort_line(job, <const any_int32*>items, line, part)
        else:
            sort_line(job, <const any_int64*>items, line, part)


cdef inline bint strike_out(const Job* job, const any_int32* items, Py_ssize_t line) noexcept nogil:
    """For a line that the registers hold. False if it needs its keys."""
    cdef uint64_t* places = <uint64_t*>cut(job.places, line * job.k, job.k)
    cdef any_int32* values = <any_int32*>cut(job.values, line * job.k, job.k)
    cdef Py_ssize_t i
    if not best_few(places, items, job.size, job.k, sign_for(job.order)):
        return False
    for i in range(job.k):
        values[i] = items[places[i]]
    return True


cdef inline void sort_line(
    const Job* job, const bits_t* items, Py_ssize_t line, int part
) noexcept nogil:
    cdef uint64_t* places = <uint64_t*>cut(job.places, line * job.k, job.k)
    cdef uint64_t* kept = places
    cdef bits_t* values = <bits_t*>cut(job.values, line * job.k, job.k)
    cdef Py_ssize_t i
    if job.room:
        kept = <uint64_t*>cut(job.scratch, part * job.room, job.room)
    cdef Py_ssize_t count = 0, at = 0
    cdef bits_t bar = least_key[bits_t](0), last
    cdef uint64_t word, place_mask = 0
    cdef int bar_bits = 0  # of a float32 that is about as good, if floats.h can use it
    if job.room and job.k <= LANES // 2:
        if bits_t is any_int32 and job.order.is_wide:
            bar_bits = kth_of_lanes(items, min(job.size, SAMPLE), job.k, sign_for(job.order))
        if not bar_bits and job.size >= 2 * LANES:
            bar = first_bar(items, min(job.size, <Py_ssize_t>SAMPLE), job.k, job.order)
    cdef bint sifts = bar_bits or job.room and job.size > FEW
    # Candidates gather until their room is full. Then the best k stay, and raise the bar.
    while at < job.size:
        while sifts and at < job.size and count + STRETCH <= job.room:
            if bits_t is any_int32 and bar_bits:
                word = floats_reaching(items + at, job.size - at, bar_bits, sign_for(job.order))
            else:
                word = reaching(items, at, job.size, bar, job.order)
            while word:
                kept[count] = at + trailing_zeros(word)
                count, word = count + 1, word & word - 1
            at += STRETCH
        if count < job.k:  # none is sifted out, or another thread has changed the items
            count, at = job.k if sifts else job.size, job.size
            for i in range(count):
                kept[i] = i
        place_mask = sort_places(kept, count, items, job.size, &job.order)
        if at >= job.size:
            break
        last = items[kept[job.k - 1] & place_mask]
        count, bar = job.k, key_of[bits_t](last, job.order)
        if bar == <bits_t>~least_key[bits_t](0):
            break
        bar += 1
        if bits_t is any_int32 and job.order.is_wide:
            bar_bits = next_better(last, sign_for(job.order))
    for i in range(job.k):
        word = kept[i] & place_mask
        places[i], values[i] = word, items[word]


cdef inline bits_t first_bar(
    const bits_t* items, Py_ssize_t count, Py_ssize_t k, Order order
) noexcept nogil:
    """A key that at least k of the items reach: of the best in each lane of a vector, the k-th."""
    cdef bits_t[LANES] best, beaten_by
    cdef bits_t bar = ~least_key[bits_t](0)
    cdef Py_ssize_t row, lane
    for lane in range(LANES):
        best[lane], beaten_by[lane] = ~bar, 0
    for row in range(count // LANES):
        for lane in range(LANES):
            best[lane] = max(best[lane], key_of[bits_t](items[row * LANES + lane], order))
    for row in range(LANES):
        for lane in range(LANES):
            beaten_by[lane] += best[row] > best[lane]
    for lane in range(LANES):
        bar = min(bar, best[lane] if beaten_by[lane] < <bits_t>k else <bits_t>~least_key[bits_t](0))
    return bar


cdef inline int next_better(int bits, int sign) noexcept nogil:
    """The bits of the next float32, or 0 if either may not be a normal number."""
    if not 1 < (bits >> 23 & 0xff) < 0xff:
        return 0
    return bits + 1 if bits ^ sign > 0 else bits - 1


cdef inline uint64_t reaching(
    const bits_t* items, Py_ssize_t at, Py_ssize_t size, bits_t bar, Order order
) noexcept nogil:
    """A bit for each item of the stretch from `at` whose key reaches the bar."""
    cdef char[STRETCH] reaches
    cdef Py_ssize_t start = min(at, size - STRETCH), i
    if start >= 0:  # the last stretch overlaps the one before
        for i in range(STRETCH):
            reaches[i] = key_of[bits_t](items[start + i], order) >= bar
    else:
        start = 0
        memset(reaches, 0, STRETCH)
        for i in range(size):
            reaches[i] = key_of[bits_t](items[i], order) >= bar
    return bits_of(reaches) >> at - start


cdef inline uint64_t sort_places(
    uint64_t* words, Py_ssize_t count, const bits_t* items, Py_ssize_t size, const Order* order
) noexcept nogil:
    """Puts places along a line of `size` in the order of their items, the best first.

    A word holds as much of its key as the place leaves room for. Words that are equal in that are
    sorted again, by the next part of their keys. Returns the bits that hold the place.
    """
    cdef int place_bits = 64 - leading_zeros(size), key_bits = 8 * sizeof(bits_t)
    cdef uint64_t place_mask = (<uint64_t>1 << place_bits) - 1
    fill_words(words, count, items, order[0], 0, place_mask)
    if key_bits + place_bits > 64:
        break_ties(
            words, count, <const char*>items, sizeof(bits_t), order, 64 - place_bits, place_mask
        )
    return place_mask


cdef inline void fill_words(
    uint64_t* words, Py_ssize_t count, const bits_t* items, Order order,
    int used, uint64_t place_mask
) noexcept nogil:
    """Adds each one's key, less its first `used` bits, and sorts them."""
    cdef uint64_t[FEW] few
    cdef uint64_t* filled = words if count > FEW else few
    cdef Py_ssize_t i, other, before
    cdef uint64_t word, place
    for i in range(count):
        place = words[i] & place_mask
        word = <uint64_t>key_of[bits_t](items[place], order) << 64 - 8 * sizeof(bits_t)
        filled[i] = (word ^ <uint64_t>-1 >> 1) << used & ~place_mask | place
    if count > FEW:
        sort_words(words, count, NULL)
        return
    for i in range(count):  # no two are equal, and no branch here depends on them
        before = 0
        for other in range(count):
            before += few[other] < few[i]
        words[before] = few[i]


cdef void break_ties "break_ties"(
    uint64_t* words,
    Py_ssize_t count,
    const char* items,
    int width,
    const void* given,
    int used,
    uint64_t place_mask,
) noexcept nogil:
    cdef const Order* order = <Order*>given
    cdef Py_ssize_t first = 0, stop
    cdef int more = used + leading_zeros(place_mask)
    while first < count:
        stop = first + 1
        while stop < count and (words[stop] ^ words[first]) <= place_mask:
            stop += 1
        if stop - first > 1:
            if width == 8:
                fill_words(
                    words + first, stop - first, <const any_int64*>items, order[0], used, place_mask
                )
            else:
                fill_words(
                    words + first, stop - first, <const any_int32*>items, order[0], used, place_mask
                )
            if more < 8 * width:
                break_ties(words + first, stop - first, items, width, order, more, place_mask)
        first = stop
