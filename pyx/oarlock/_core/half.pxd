# float16 and bfloat16 to and from wider floats, without branches, so that loops vectorise.

from libc.math cimport fabs
from libc.stdint cimport int32_t, uint16_t, uint32_t


cdef union Pun:
    float number
    uint32_t bits


cdef inline uint32_t either(bint condition, uint32_t yes, uint32_t no) noexcept nogil:
    cdef uint32_t mask = -<uint32_t>condition
    return (yes & mask) | (no & ~mask)


cdef inline float from_half(uint16_t half) noexcept nogil:
    cdef int32_t shifted = (half & 0x7fff) << 13
    cdef Pun tiny, result
    # A subnormal is given the least normal exponent, and then loses the 1 that came with it.
    tiny.bits = shifted + (113 << 23)
    tiny.number -= <float>(1.0 / 16384)
    result.bits = shifted + either(shifted >= 31 << 23, 224 << 23, 112 << 23)
    result.bits = either(shifted < 1 << 23, tiny.bits, result.bits) | <uint32_t>(half >> 15) << 31
    return result.number


cdef inline uint16_t to_half(float number) noexcept nogil:
    """Rounds to nearest, and a tie to even."""
    cdef Pun given, tiny
    given.number = number
    cdef int32_t size = given.bits & 0x7fffffff
    # Adding a half leaves a subnormal's ten bits at the bottom, rounded by the hardware.
    tiny.bits = size
    tiny.number += <float>0.5
    cdef uint32_t half = (<uint32_t>size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13
    half = either(size < 113 << 23, tiny.bits & 0x7ff, half)
    cdef uint32_t nan = 0x7e00 | size >> 13 & 0x3ff  # keeps the payload, as F16C does
    half = either(size >= 143 << 23, either(size > 255 << 23, nan, 0x7c00), half)
    return <uint16_t>(half | given.bits >> 31 << 15)


cdef inline float from_bfloat(uint16_t bfloat) noexcept nogil:
    cdef Pun result
    result.bits = <uint32_t>bfloat << 16
    return result.number


cdef inline uint16_t to_bfloat(double number) noexcept nogil:
    """Rounds once, to nearest, and a tie to even."""
    cdef Pun near
    near.number = <float>number
    # A float that had to be rounded is cut towards zero and made odd, so that it is never a tie.
    cdef uint32_t bits = (near.bits - (fabs(near.number) > fabs(number))) | (near.number != number)
    return <uint16_t>either(number != number, 0x7fc0, (bits + 0x7fff + (bits >> 16 & 1)) >> 16)
