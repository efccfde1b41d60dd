"""Finds the best item of each line, or its place. The first of equals wins, at any thread count."""

cimport numpy as cnp
from libc.stdint cimport int8_t, int64_t, uintptr_t
from libc.string cimport memcpy

from oarlock._core.memory cimport (
    CACHE_LINE, Buffer, any_int16, any_int32, any_int64, cut, items_of
)
from oarlock._core.tensors cimport nbytes_of, size_of
from oarlock._core.threads cimport MAX_THREADS, Task, parts_for, run, share, vectors
from oarlock._engines.keys cimport (
    PLACES,
    Order,
    best_floats,
    best_key,
    bits_t,
    item_with,
    key_of,
    least_key,
    ordered,
    place_of_float,
    sign_for,
)
from oarlock._engines.strided cimport packed


cdef extern from *:
    "WIDE_TASK(search_part)"
    Task search_part_for(int vectors)

cnp.import_array()

cdef enum:
    STRETCH = 4096  # bytes of a line in which the place of the best is looked for
    GROUP = 128  # items of it that are compared at once
    THIN = 16  # columns that are too few for a vector
    ROWS = 4
    LINES = 16  # short ones of float32, which floats.h searches together
    SHORT = 256  # items
    COLUMNS = 2048  # that are searched together; a quarter of that if they have places too

cdef struct Job:
    Buffer target
    Buffer source
    Py_ssize_t lines
    Py_ssize_t size  # of a line
    Py_ssize_t inner  # lines that lie side by side
    Order order
    int64_t* places  # or NULL. Then each part searches a share of the only line, and says where


cdef cnp.ndarray search(
    cnp.ndarray result, cnp.ndarray x, Py_ssize_t size, Py_ssize_t inner, Order order
):
    """Fills `result` with places for PLACES, and else with items. Returns it.

    x: packed, with items, and taken to have the shape [-1, size, inner].
    """
    cdef int64_t[MAX_THREADS] places
    if 1 < inner < THIN and size >= 8 * THIN:
        x, inner = packed(x.reshape(-1, size, inner).swapaxes(1, 2)), 1
    cdef Job job = Job(items_of(result), items_of(x), size_of(x) // size, size, inner, order, NULL)
    cdef Py_ssize_t work = nbytes_of(x)
    cdef Task task = search_part_for(vectors())
    cdef int parts = parts_for(work, job.lines if job.lines > 1 else size), part
    if job.lines > 1 or parts == 1:
        run(task, &job, parts, work)
        return result
    job.places = places
    run(task, &job, parts, work)
    cdef int64_t[MAX_THREADS] winners  # which are then searched as a line of their own
    cdef Py_ssize_t itemsize = job.source.itemsize
    for part in range(parts):
        memcpy(<char*>winners + part * itemsize, cut(job.source, places[part], 1), itemsize)
    job.source, job.size, job.places = Buffer(<char*>winners, parts, itemsize), parts, NULL
    task(&job, 0, 1)
    if order.purpose == PLACES:
        (<any_int64*>result.data)[0] = places[(<any_int64*>result.data)[0]]
    return result


cdef void search_part "search_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    if job.source.itemsize == 1:
        search_share(job, <const int8_t*>job.source.data, part, parts)
    elif job.source.itemsize == 2:
        search_share(job, <const any_int16*>job.source.data, part, parts)
    elif job.source.itemsize == 4:
        search_share(job, <const any_int32*>job.source.data, part, parts)
    else:
        search_share(job, <const any_int64*>job.source.data, part, parts)


cdef inline void search_share(Job job, const bits_t* items, int part, int parts) noexcept nogil:
    cdef Py_ssize_t line = share(job.lines, part, parts), stop = share(job.lines, part + 1, parts)
    cdef Py_ssize_t first = 0, size = job.size, count = 1, place = 0, start
    cdef Py_ssize_t columns = COLUMNS >> 2 if job.order.purpose == PLACES else COLUMNS
    cdef Py_ssize_t searched = 0  # where the last lines that were searched together end
    cdef int unsettled = 0
    cdef bits_t key
    if job.places:
        first, line, stop = share(job.size, part, parts), 0, 1
        size = share(job.size, part + 1, parts) - first
    while line < stop:
        if job.inner > 1:
            count = min(stop - line, job.inner - line % job.inner, columns)
            start = line // job.inner * job.inner * size + line % job.inner
            if count == columns:  # so that the next ones start on a cache line
                count -= <uintptr_t>(items + start) % CACHE_LINE // sizeof(bits_t)
            cut(job.source, start, (size - 1) * job.inner + count)
            if job.order.purpose == PLACES:
                find_places(job, items + start, count, cut(job.target, line, count))
            else:
                find_items(job, items + start, count, cut(job.target, line, count))
        else:
            if bits_t is any_int32 and job.order.is_wide and size <= SHORT:
                if line >= searched and line + LINES <= stop:
                    searched, unsettled = line + LINES, search_short_floats(job, line)
                if line < searched and not unsettled >> line + LINES - searched & 1:
                    line = line + 1 if unsettled else searched
                    continue
            items = <const bits_t*>cut(job.source, line * size + first, size)
            key = search_line(
                items, size, job.order, job.places or job.order.purpose == PLACES, &place
            )
            if job.places:
                job.places[part] = first + place
            elif job.order.purpose == PLACES:
                (<any_int64*>cut(job.target, line, 1))[0] = place
            else:
                (<bits_t*>cut(job.target, line, 1))[0] = item_with[bits_t](key, job.order)
        line += count


cdef inline int search_short_floats(Job job, Py_ssize_t first) noexcept nogil:
    """Searches LINES lines. Returns a bit for each that needs its keys after all."""
    cdef int[LINES] bests
    cdef char* items = cut(job.source, first * job.size, LINES * job.size)
    cdef char* target = cut(job.target, first, LINES)
    cdef int left = best_floats(bests, items, job.size, sign_for(job.order)), line
    if job.order.purpose != PLACES:
        memcpy(target, bests, sizeof(bests))
    elif left != (1 << LINES) - 1:
        for line in range(LINES):
            place = place_of_float(items + 4 * line * job.size, job.size, bests[line])
            (<any_int64*>target)[line] = place
    return left


cdef inline bits_t search_line(
    const bits_t* items, Py_ssize_t size, Order order, bint wants_place, Py_ssize_t* place
) noexcept nogil:
    """Finds the best stretch, and only in that one the place."""
    cdef Py_ssize_t start = 0, winner = 0, count
    cdef bits_t best = 0, key
    cdef Py_ssize_t stretch = (1 if wants_place else 4) * STRETCH // sizeof(bits_t)
    while start < size and (start == 0 or best < <bits_t>order.enough):
        count = min(size - start, stretch)
        key = best_key(items + start, count, order)
        if start == 0 or key > best:
            best, winner = key, start
        start += count
    if wants_place:
        count = min(size - winner, stretch)
        place[0] = winner + place_of(items + winner, count, best, order)
    return best


cdef inline Py_ssize_t place_of(
    const bits_t* items, Py_ssize_t count, bits_t key, Order order
) noexcept nogil:
    """The first with the best key, by its bits alone. The last, if another thread changed it."""
    cdef bits_t flipped = key ^ <bits_t>order.flipped, compared = -1, matches
    cdef Py_ssize_t at = 0, i
    if order.magnitude and key == <bits_t>order.nan:
        while at < count - 1 and key_of[bits_t](items[at], order) != key:
            at += 1
        return at
    if order.joins_zeros and flipped == 0:
        compared = <bits_t>order.magnitude
    cdef bits_t sign = flipped >> 8 * sizeof(bits_t) - 1
    cdef bits_t bits = flipped + (sign & <bits_t>order.joins_zeros)
    bits ^= sign & <bits_t>order.magnitude
    while at + GROUP < count:
        matches = 0
        for i in range(GROUP):
            matches |= items[at + i] & compared == bits
        if matches:
            break
        at += GROUP
    cdef int left = min(count - at, <Py_ssize_t>GROUP), nearest = left - 1, place, found
    for place in range(left):  # with no branch, which would be mispredicted
        found = place if items[at + place] & compared == bits else GROUP
        nearest = min(nearest, found)
    return at + nearest


cdef inline void find_places(
    Job job, const bits_t* items, Py_ssize_t count, char* target
) noexcept nogil:
    """Lines that lie side by side are searched together, a row at a time."""
    cdef bits_t[COLUMNS >> 2] best
    cdef int64_t[COLUMNS >> 2] places
    cdef Py_ssize_t row, i
    cdef bits_t key
    for i in range(count):
        best[i], places[i] = least_key[bits_t](0), 0
    for row in range(job.size):
        for i in range(count):
            key = key_of[bits_t](items[row * job.inner + i], job.order)
            places[i] ^= (places[i] ^ row) & -<int64_t>(key > best[i])
            best[i] = max(best[i], key)
    memcpy(target, places, 8 * count)


cdef inline void find_items(
    Job job, const bits_t* items, Py_ssize_t count, char* target
) noexcept nogil:
    """As `find_places` does. Where a NaN wins, the best is the highest or the lowest in the order
    of `ordered`, which takes less than half the work of a key.
    """
    cdef bits_t[COLUMNS] highest, lowest
    cdef const bits_t* rows[ROWS]
    cdef Py_ssize_t row = 0, below, i
    cdef bits_t high, low, each
    for i in range(count):
        highest[i], lowest[i] = least_key[bits_t](0), ~least_key[bits_t](0)
    while row < job.size:
        for below in range(ROWS):  # which spares most of the stores. The last row may repeat
            rows[below] = items + min(row + below, job.size - 1) * job.inner
        for i in range(count):
            high, low = highest[i], lowest[i]
            for below in range(ROWS):
                each = ordered[bits_t](rows[below][i], job.order)
                high, low = max(high, each), min(low, each)
            highest[i], lowest[i] = high, low
        row += ROWS
    for i in range(count):
        high = key_of[bits_t](ordered[bits_t](highest[i], job.order), job.order)
        low = key_of[bits_t](ordered[bits_t](lowest[i], job.order), job.order)
        (<bits_t*>target)[i] = item_with[bits_t](max(high, low), job.order)
