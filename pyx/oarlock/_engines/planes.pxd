# The strided copy's inner loops. A plane is `outer.size` rows of `inner.size` runs of bytes.

from libc.stdint cimport intptr_t, uint8_t, uint64_t
from libc.stdlib cimport llabs

from oarlock._core.memory cimport (
    BLOCK,
    CACHE_LINE,
    CACHED,
    UNCACHED,
    Locality,
    any_uint16,
    any_uint32,
    any_uint64,
    item_t,
)
from oarlock._engines.axes cimport Axis
from oarlock._engines.runs cimport can_stream, copy_runs, copy_sized_runs, fill, stream, word_of
from oarlock._engines.transposes cimport has_tiles, transpose_plane
from oarlock._engines.weaves cimport (
    MOST_LOADS,
    VECTOR,
    Pattern,
    Weave,
    add_run,
    plan_weave,
    weave_rows,
)


cdef enum:
    SHORT_AXIS = 8  # runs that are too few for an inner loop
    SHORT_RUN = 256  # bytes that take less time to copy than such a loop takes to start
    STRIP = 64  # runs of each row that are copied before the next row, where rows share lines
    BAND = 64  # rows of a transposition that are finished before the next are begun
    STRETCH = 128 << 10  # bytes of a repeated run that stay in the second-level cache
    TILE = 2048  # bytes of a short pattern that are laid out once, and then copied as one


cdef inline bint is_transposed(Axis outer, Axis inner, Py_ssize_t size) noexcept nogil:
    """Whether short runs lie closer together in the source along the outer axis."""
    return size < CACHE_LINE and 0 < llabs(outer.source_stride) < llabs(inner.source_stride)


cdef inline void copy_plane(
    char* target, const char* source, Axis outer, Axis inner, Py_ssize_t size, Locality locality
) noexcept nogil:
    if inner.source_stride == 0 and inner.target_stride == size and inner.size > 1:
        repeat_runs(target, source, outer, inner.size, size, locality)
        return
    if has_tiles(outer, inner, size):
        transpose_plane(target, source, outer, inner, size, locality)
        return
    cdef Py_ssize_t strip = inner.size, band = outer.size, top = 0, first = 0, row
    if is_mirrored(inner, size):
        if size == 4:
            mirror_rows(<any_uint32*>target, source, outer, inner.size)
        else:
            mirror_rows(<any_uint64*>target, source, outer, inner.size)
        return
    if size <= SHORT_RUN and inner.size < SHORT_AXIS <= outer.size and (
        size <= CACHE_LINE or locality == CACHED
    ):
        inner, outer, strip = outer, inner, STRIP if size <= CACHE_LINE else STRIP // 4
    elif is_transposed(outer, inner, size):
        strip, band = STRIP, BAND
    while top < outer.size:
        for row in range(top, min(top + band, outer.size)):
            copy_runs(
                target + row * outer.target_stride + first * inner.target_stride,
                inner.target_stride,
                source + row * outer.source_stride + first * inner.source_stride,
                inner.source_stride,
                min(strip, inner.size - first),
                size,
                locality,
            )
        first += strip
        if first >= inner.size:
            top, first = top + band, 0


cdef inline bint is_mirrored(Axis inner, Py_ssize_t size) noexcept nogil:
    """Narrower items and shorter rows are woven."""
    cdef bint is_reversed = inner.target_stride == size == -inner.source_stride
    return is_reversed and size in (4, 8) and inner.size >= 32


cdef inline void mirror_rows(
    item_t* target, const char* source, Axis rows, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t row, i
    cdef item_t* line
    cdef const item_t* items
    for row in range(rows.size):
        line = <item_t*>(<char*>target + row * rows.target_stride)
        items = <const item_t*>(source + row * rows.source_stride)
        for i in range(count):
            line[i] = items[-i]


cdef inline bint plan_plane_weave(Weave* weave, Axis outer, Axis inner, Py_ssize_t size) noexcept:
    """A woven row is a whole row of the plane if that is short enough, or else one run."""
    cdef Pattern pattern
    cdef Py_ssize_t i
    pattern.size = 0
    if inner.target_stride != size or inner.source_stride == 0 or is_mirrored(inner, size):
        return False
    if inner.size * size > VECTOR:
        if 2 * size > VECTOR or inner.size * size < 8 * VECTOR or has_tiles(outer, inner, size):
            return False
        add_run(&pattern, 0, inner.source_stride, size)
        return plan_weave(weave, &pattern, min(VECTOR // size - 1, <Py_ssize_t>MOST_LOADS))
    if outer.target_stride != inner.size * size or outer.size <= 2 * VECTOR:
        return False
    for i in range(inner.size):
        add_run(&pattern, i * inner.source_stride, outer.source_stride, size)
    return plan_weave(weave, &pattern, MOST_LOADS)


cdef inline void weave_plane(
    const Weave* weave, char* target, const char* source, Axis outer, Axis inner, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t strip = BLOCK // MOST_LOADS // size, first = 0, count, done, row
    cdef char* line
    if weave.rows * size != weave.width:  # the rows are the plane's
        done = weave_rows(weave, target, <intptr_t>source, 0, outer.size)
        for row in range(done, outer.size):
            line = target + row * outer.target_stride
            source_line = source + row * outer.source_stride
            copy_sized_runs(line, size, source_line, inner.source_stride, inner.size, size, CACHED)
        return
    while first < inner.size:  # rows may share their source's lines, so all visit a strip in turn
        count = min(strip, inner.size - first)
        for row in range(outer.size):
            line = target + row * outer.target_stride + first * size
            source_line = source + row * outer.source_stride + first * inner.source_stride
            done = weave_rows(weave, line, <intptr_t>source_line, 0, count)
            line, source_line = line + done * size, source_line + done * inner.source_stride
            copy_sized_runs(
                line, size, source_line, inner.source_stride, count - done, size, CACHED
            )
        first += count


cdef inline void repeat_runs(
    char* target,
    const char* source,
    Axis rows,
    Py_ssize_t times,
    Py_ssize_t size,
    Locality locality,
) noexcept nogil:
    """Writes the one run of each row `times` times over."""
    cdef Py_ssize_t row
    if size == 1:
        repeat_items(<uint8_t*>target, source, rows, times, locality)
    elif size == 2:
        repeat_items(<any_uint16*>target, source, rows, times, locality)
    elif size == 4:
        repeat_items(<any_uint32*>target, source, rows, times, locality)
    elif size == 8:
        repeat_items(<any_uint64*>target, source, rows, times, locality)
    else:
        for row in range(rows.size):
            repeat_run(
                target + row * rows.target_stride,
                source + row * rows.source_stride,
                times,
                size,
                locality,
            )


cdef inline void repeat_items(
    item_t* target, const char* source, Axis rows, Py_ssize_t times, Locality locality
) noexcept nogil:
    cdef Py_ssize_t size = times * sizeof(item_t), row
    cdef bint dense = rows.target_stride == size and rows.source_stride == sizeof(item_t)
    cdef uint64_t[3] words
    if dense and times == 2:
        repeat_few(target, <const item_t*>source, rows.size, 2)
    elif dense and times == 3:
        repeat_few(target, <const item_t*>source, rows.size, 3)
    elif dense and times == 4:
        repeat_few(target, <const item_t*>source, rows.size, 4)
    elif can_stream(<char*>target, size, locality) and rows.target_stride % 4 == 0:
        for row in range(rows.size):
            words[0] = word_of((<item_t*>(source + row * rows.source_stride))[0], sizeof(item_t))
            words[1] = words[2] = words[0]
            stream(<char*>target + row * rows.target_stride, <char*>words, size, 7, 0)
    else:
        for row in range(rows.size):
            fill(
                <char*>target + row * rows.target_stride,
                word_of((<item_t*>(source + row * rows.source_stride))[0], sizeof(item_t)),
                size,
            )


cdef inline void repeat_few(
    item_t* target, const item_t* source, Py_ssize_t rows, Py_ssize_t times
) noexcept nogil:
    """With `times` a constant, the compiler makes this shuffles of whole vectors."""
    cdef Py_ssize_t row, time
    cdef item_t item
    for row in range(rows):
        item = source[row]
        for time in range(times):
            target[row * times + time] = item


cdef inline void repeat_run(
    char* target, const char* source, Py_ssize_t times, Py_ssize_t size, Locality locality
) noexcept nogil:
    cdef Py_ssize_t per_tile, laid, at = 0
    if size <= TILE // 8 and times * size >= 4 * TILE:
        per_tile = TILE // size
        laid = per_tile + times % per_tile
        copy_runs(target, size, source, 0, laid, size, CACHED)
        source, target = target, target + laid * size
        times, size = times // per_tile - 1, per_tile * size
        locality = max(locality, UNCACHED)  # our own loop copies a hot tile faster than memcpy does
    # A long run goes stretch by stretch, so that it is fetched once however often it repeats.
    while at < size:
        copy_runs(target + at, size, source + at, 0, times, min(size - at, <int>STRETCH), locality)
        at += STRETCH
