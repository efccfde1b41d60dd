# The loops that copy and fill runs of bytes. All are inline, so that each user compiles them for
# its own instruction set and with its own constants.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from oarlock._core.memory cimport (
    AHEAD,
    CACHE_LINE,
    CACHED,
    SHARED,
    STREAMED,
    UNCACHED,
    Locality,
    any_uint16,
    any_uint32,
    any_uint64,
    prefetch,
    prefetch_far,
)


cdef extern from "platform.h" nogil:
    bint plain_copies_win()
    void move_vector(char* target, const char* source)
    void fill_vector(char* target, uint64_t word)
    void stream_4(char* target, const char* source)
    void stream_16(char* target, const char* source)

cdef enum:
    STREAM_RUN = 1024  # bytes from which a run is mostly whole cache lines
    LONG_RUN = 16384  # bytes from which memcpy beats a plain loop on AMD too
    LONGEST_SCATTERED = 8192  # bytes up to which the CPU is too late in prefetching a run


cdef inline uint64_t word_of(uint64_t item, Py_ssize_t itemsize) noexcept nogil:
    """Eight bytes that repeat the low 1, 2, 4 or 8 bytes of `item`."""
    if itemsize == 1:
        return <uint8_t>item * 0x0101010101010101ULL
    if itemsize == 2:
        return <uint16_t>item * 0x0001000100010001ULL
    if itemsize == 4:
        return <uint32_t>item * 0x0000000100000001ULL
    return item


cdef inline void fill(char* target, uint64_t word, Py_ssize_t size) noexcept nogil:
    """Fills `size` bytes, at least two, with whole items. The last store overlaps the others."""
    cdef Py_ssize_t at
    cdef uint64_t[2] pair
    cdef bint prefetches
    if size >= 32:
        fill_vector(target, word)
        if size > 64:
            prefetches = size < LONG_RUN or not plain_copies_win()
            if prefetches:
                prefetch(target, AHEAD)
            at = 32 - (<uintptr_t>target & 24)  # so that no store straddles a cache line
            while at + 64 <= size:
                if prefetches:
                    prefetch(target + at, AHEAD)
                fill_vector(target + at, word)
                fill_vector(target + at + 32, word)
                at += 64
            fill_vector(target + size - 64, word)
        fill_vector(target + size - 32, word)
    elif size >= 16:
        pair[0] = pair[1] = word
        memcpy(target, pair, 16)
        memcpy(target + size - 16, pair, 16)
    elif size >= 8:
        (<any_uint64*>target)[0] = (<any_uint64*>(target + size - 8))[0] = word
    elif size >= 4:
        (<any_uint32*>target)[0] = (<any_uint32*>(target + size - 4))[0] = <uint32_t>word
    else:
        (<any_uint16*>target)[0] = (<any_uint16*>(target + size - 2))[0] = <uint16_t>word


cdef inline void copy_ends(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t end
) noexcept nogil:
    """Copies from `end` to twice as many bytes."""
    if end >= 32:
        move_vector(target, source)
        if end == 64:
            move_vector(target + 32, source + 32)
            move_vector(target + size - 64, source + size - 64)
        move_vector(target + size - 32, source + size - 32)
        return
    memcpy(target, source, end)
    if size != end:
        memcpy(target + size - end, source + size - end, end)


cdef inline bint can_stream(char* target, Py_ssize_t size, Locality locality) noexcept nogil:
    cdef Py_ssize_t unit = 4 if size >= STREAM_RUN else CACHE_LINE
    return locality == STREAMED and (<uintptr_t>target | size) & (unit - 1) == 0


cdef inline void stream_lines(char* target, const char* source, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for _ in range(<size_t>size // CACHE_LINE):
        for i in range(4):
            stream_16(target + 16 * i, source + 16 * i)
        target, source = target + CACHE_LINE, source + CACHE_LINE


cdef inline void stream(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t mask, Py_ssize_t lead
) noexcept nogil:
    """Copies with streaming stores. `mask` is -1, or 7 to repeat the word that `source` repeats."""
    cdef Py_ssize_t at = 0, i
    while <uintptr_t>(target + at) % 16:
        stream_4(target + at, source + (at & mask))
        at += 4
    while at + 64 <= size:
        if mask == -1:
            prefetch_far(source + at, lead)
        for i in range(4):
            stream_16(target + at + 16 * i, source + ((at + 16 * i) & mask))
        at += 64
    while at < size:
        stream_4(target + at, source + (at & mask))
        at += 4


cdef inline bint is_plain(Locality locality) noexcept nogil:
    """Whether runs that follow each other are best left to a loop, with no prefetch."""
    return locality == SHARED and plain_copies_win()


cdef inline void copy(
    char* target, const char* source, Py_ssize_t size, Locality locality
) noexcept nogil:
    cdef Py_ssize_t at = 0
    if can_stream(target, size, locality):
        stream(target, source, size, -1, 2 * AHEAD)
    elif size > 512 and locality < UNCACHED and (size >= LONG_RUN or not is_plain(locality)):
        memcpy(target, source, size)
    elif size >= 32:
        if size >= 512:
            move_vector(target, source)
            at = -<uintptr_t>target & 31  # so that no store straddles a cache line
        while at + 64 <= size:
            if locality >= UNCACHED:
                prefetch(source + at, AHEAD)
                prefetch(target + at, AHEAD)
            move_vector(target + at, source + at)
            move_vector(target + at + 32, source + at + 32)
            at += 64
        if at + 32 < size:
            move_vector(target + at, source + at)
        if at < size:
            if locality >= UNCACHED:
                prefetch(target + at, AHEAD)
            move_vector(target + size - 32, source + size - 32)
    elif size >= 16:
        copy_ends(target, source, size, 16)
    elif size >= 8:
        copy_ends(target, source, size, 8)
    elif size >= 4:
        copy_ends(target, source, size, 4)
    elif size >= 2:
        copy_ends(target, source, size, 2)
    elif size:
        target[0] = source[0]


cdef inline bint is_scattered(Py_ssize_t size, Locality locality) noexcept nogil:
    return locality != CACHED and CACHE_LINE < size <= LONGEST_SCATTERED


cdef inline Py_ssize_t runs_ahead(Py_ssize_t size, Locality locality) noexcept nogil:
    return (2 * AHEAD if locality == STREAMED else AHEAD) // size + 1


cdef inline void copy_scattered(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t lead, Locality locality
) noexcept nogil:
    """Copies a run, and line by line prefetches a later one, which lies `lead` bytes from it."""
    cdef Py_ssize_t at = 0
    if can_stream(target, size, locality):
        stream(target, source, size, -1, lead)
        return
    while at + 64 < size:
        prefetch(source + at, lead)
        prefetch(target + at, AHEAD)
        copy_ends(target + at, source + at, 64, 32)
        at += 64
    prefetch(source + size - 1, lead)
    prefetch(target + at, AHEAD)
    copy_ends(target + size - 64, source + size - 64, 64, 32)


cdef inline void copy_runs(
    char* target,
    Py_ssize_t target_stride,
    const char* source,
    Py_ssize_t source_stride,
    Py_ssize_t count,
    Py_ssize_t size,
    Locality locality,
) noexcept nogil:
    """Copies `count` runs of `size` bytes. The common short sizes get loops of their own."""
    cdef Py_ssize_t lead, i
    if is_scattered(size, locality) and not 0 <= source_stride < size:
        lead = runs_ahead(size, locality) * source_stride
        for i in range(count):
            copy_scattered(
                target + i * target_stride, source + i * source_stride, size, lead, locality
            )
    elif size == 1:
        copy_items(target, target_stride, source, source_stride, count, 1)
    elif size == 2:
        copy_items(target, target_stride, source, source_stride, count, 2)
    elif size == 4:
        copy_items(target, target_stride, source, source_stride, count, 4)
    elif size == 8:
        copy_items(target, target_stride, source, source_stride, count, 8)
    elif size == 16:
        copy_sized_runs(target, target_stride, source, source_stride, count, 16, locality)
    elif size == 32:
        copy_sized_runs(target, target_stride, source, source_stride, count, 32, locality)
    elif 8 < size < 16:
        for i in range(count):
            copy_ends(target + i * target_stride, source + i * source_stride, size, 8)
    elif 16 < size < 32:
        for i in range(count):
            copy_ends(target + i * target_stride, source + i * source_stride, size, 16)
    elif 32 < size <= 64 and locality < UNCACHED:
        for i in range(count):
            copy_ends(target + i * target_stride, source + i * source_stride, size, 32)
    else:
        copy_sized_runs(target, target_stride, source, source_stride, count, size, locality)


cdef inline void copy_sized_runs(
    char* target,
    Py_ssize_t target_stride,
    const char* source,
    Py_ssize_t source_stride,
    Py_ssize_t count,
    Py_ssize_t size,
    Locality locality,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        copy(target + i * target_stride, source + i * source_stride, size, locality)


cdef inline void copy_items(
    char* target,
    Py_ssize_t target_stride,
    const char* source,
    Py_ssize_t source_stride,
    Py_ssize_t count,
    Py_ssize_t size,
) noexcept nogil:
    """Four at a time, since the loop around a single item costs as much as its copy."""
    cdef Py_ssize_t i
    while count >= 4:
        for i in range(4):
            memcpy(target + i * target_stride, source + i * source_stride, size)
        target, source, count = target + 4 * target_stride, source + 4 * source_stride, count - 4
    for i in range(count):
        memcpy(target + i * target_stride, source + i * source_stride, size)


cdef inline void repeat_item(
    char* target, const char* item, Py_ssize_t itemsize, Py_ssize_t size
) noexcept nogil:
    """Fills `size` bytes with one item."""
    cdef uint64_t word
    if size > 1 and (itemsize == 1 or itemsize == 2 or itemsize == 4 or itemsize == 8):
        word = (
            (<any_uint32*>item)[0] if itemsize == 4
            else (<any_uint64*>item)[0] if itemsize == 8
            else (<any_uint16*>item)[0] if itemsize == 2
            else (<uint8_t*>item)[0]
        )
        fill(target, word_of(word, itemsize), size)
    else:
        for _ in range(size // itemsize):
            copy(target, item, itemsize, CACHED)
            target += itemsize
