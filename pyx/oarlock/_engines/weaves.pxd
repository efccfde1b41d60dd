# The strided copy's loop for target rows of up to 16 bytes that lie end to end: stepped and
# reversed slices, a few channels, thin joins. A step fills a vector with as many rows as fit, by
# picking their bytes out of up to four loads.

from libc.stdint cimport intptr_t
from libc.stdlib cimport llabs
from libc.string cimport memset


cdef extern from "weaves.h" nogil:
    ctypedef struct Weave:
        long rows
        long width
        long margin
        int loads
        intptr_t[4] offsets
        long[4] strides
        unsigned char[4][16] masks
    void weave_pairs(const Weave* weave, char* target, intptr_t source, long first, long pairs)

cdef enum:
    VECTOR = 16  # bytes
    MOST_LOADS = 4

cdef struct Pattern:  # where each byte of the first row comes from, and how that moves row by row
    Py_ssize_t size
    intptr_t[VECTOR] offsets
    Py_ssize_t[VECTOR] strides


cdef inline void add_run(
    Pattern* pattern, intptr_t offset, Py_ssize_t stride, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        pattern.offsets[pattern.size], pattern.strides[pattern.size] = offset + i, stride
        pattern.size += 1


cdef inline bint plan_weave(Weave* weave, Pattern* pattern, int most_loads) noexcept nogil:
    """False if the bytes of a step lie too far apart. The pattern grows to a whole step."""
    cdef Py_ssize_t size = pattern.size, stride, byte, anchor, place
    cdef unsigned int left
    weave.rows = VECTOR // size
    weave.width, weave.margin, weave.loads = weave.rows * size, 1, 0
    for byte in range(weave.width - size):
        stride = pattern.strides[byte]
        add_run(pattern, pattern.offsets[byte] + stride, stride, 1)
    memset(weave.masks, 0x80, sizeof(weave.masks))
    left = (1 << weave.width) - 1  # a bit for each byte that has no load yet
    while left:
        anchor = rearmost(pattern, left)
        stride = pattern.strides[anchor]
        if weave.loads == most_loads or stride == 0:
            return False
        # A load reaches out in the direction of travel, where later rows lie.
        weave.offsets[weave.loads] = pattern.offsets[anchor] - (VECTOR - 1 if stride < 0 else 0)
        weave.strides[weave.loads] = stride
        weave.margin = max(weave.margin, VECTOR // llabs(stride) + 1)
        for byte in range(weave.width):
            place = pattern.offsets[byte] - weave.offsets[weave.loads]
            if left >> byte & 1 and pattern.strides[byte] == stride and 0 <= place < VECTOR:
                weave.masks[weave.loads][byte] = place
                left -= 1 << byte
        weave.loads += 1
    return True


cdef inline Py_ssize_t rearmost(const Pattern* pattern, unsigned int among) noexcept nogil:
    """Of the bytes that move as the first of them does, the one that the others lie ahead of."""
    cdef Py_ssize_t found = -1, byte
    for byte in range(pattern.size):
        if among >> byte & 1 and (
            found < 0
            or pattern.strides[byte] == pattern.strides[found]
            and (pattern.offsets[byte] < pattern.offsets[found]) == (pattern.strides[found] > 0)
        ):
            found = byte
    return found


cdef inline Py_ssize_t weave_rows(
    const Weave* weave, char* target, intptr_t source, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """Writes all but the last few of `count` rows to `target`, and returns how many that was."""
    cdef Py_ssize_t pairs = max(count - weave.margin, 0) // (2 * weave.rows)
    weave_pairs(weave, target, source, first, pairs)
    return pairs * 2 * weave.rows
