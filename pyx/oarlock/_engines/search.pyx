"""Finds the best item of each line, or its place. The first of equals wins, at any thread count."""

cimport numpy as cnp
from libc.stdint cimport int8_t, int64_t
from libc.string cimport memcpy, memset

from oarlock._core.memory cimport Buffer, any_int16, any_int32, any_int64, cut, items_of
from oarlock._core.tensors cimport nbytes_of, size_of
from oarlock._core.threads cimport MAX_THREADS, Task, parts_for, run, share, vectors
from oarlock._engines.keys cimport (
    PLACES,
    Order,
    best_float,
    best_key,
    bits_t,
    item_with,
    key_of,
    least_key,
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
    cdef bits_t key
    if job.places:
        first, line, stop = share(job.size, part, parts), 0, 1
        size = share(job.size, part + 1, parts) - first
    while line < stop:
        if bits_t is any_int32 and job.order.is_wide and job.inner == 1 and not job.places:
            line = search_short_floats(job, line, stop)
            if line == stop:
                return
        if job.inner > 1:
            count = min(stop - line, job.inner - line % job.inner, columns)
            start = line // job.inner * job.inner * size + line % job.inner
            cut(job.source, start, (size - 1) * job.inner + count)
            search_columns(job, items + start, count, cut(job.target, line, count))
        else:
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


cdef inline Py_ssize_t search_short_floats(
    Job job, Py_ssize_t line, Py_ssize_t stop
) noexcept nogil:
    """With no work between the lines. Returns the first one that needs its keys."""
    cdef int sign = sign_for(job.order), best
    while line < stop and 4 * job.size <= STRETCH:
        items = cut(job.source, line * job.size, job.size)
        best = best_float(items, job.size, sign)
        if not best:
            break
        if job.order.purpose == PLACES:
            (<any_int64*>cut(job.target, line, 1))[0] = place_of_float(items, job.size, best)
        else:
            (<any_int32*>cut(job.target, line, 1))[0] = best
        line += 1
    return line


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


cdef inline void search_columns(
    Job job, const bits_t* items, Py_ssize_t count, char* target
) noexcept nogil:
    """Lines that lie side by side are searched together, a row at a time."""
    cdef bits_t[COLUMNS] best
    cdef int64_t[COLUMNS >> 2] places
    cdef Py_ssize_t row = 0, below, i
    cdef bits_t key
    for i in range(count):
        best[i] = least_key[bits_t](0)
    if job.order.purpose == PLACES:
        memset(places, 0, 8 * count)
    while row < job.size:
        if job.order.purpose != PLACES and row + 4 <= job.size:  # which spares most of the stores
            for i in range(count):
                key = best[i]
                for below in range(4):
                    key = max(key, key_of[bits_t](items[(row + below) * job.inner + i], job.order))
                best[i] = key
            row += 3
        elif job.order.purpose == PLACES:
            for i in range(count):
                key = key_of[bits_t](items[row * job.inner + i], job.order)
                places[i] ^= (places[i] ^ row) & -<int64_t>(key > best[i])
                best[i] = max(best[i], key)
        else:
            for i in range(count):
                best[i] = max(best[i], key_of[bits_t](items[row * job.inner + i], job.order))
        row += 1
    if job.order.purpose == PLACES:
        memcpy(target, places, 8 * count)
    else:
        for i in range(count):
            (<bits_t*>target)[i] = item_with[bits_t](best[i], job.order)
