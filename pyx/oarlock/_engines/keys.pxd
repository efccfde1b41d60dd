# An item's key is a signed integer of its width, in the order that is searched by. So one loop for
# each width serves every dtype, in both directions.

from libc.stdint cimport INT32_MIN, int8_t, int64_t, uint64_t

from oarlock._core.kinds cimport BFLOAT16, FLOAT16, FLOAT32, Kind, is_unsigned, width_of
from oarlock._core.memory cimport any_int16, any_int32, any_int64
from oarlock._core.threads cimport WITH_AVX512, vectors


cdef extern from "floats.h" nogil:
    int best_float(const void* items, long count, int sign)
    int best_floats(int* bests, const void* items, long count, int sign)
    long place_of_float(const void* items, long count, int bits)
    int kth_of_lanes(const void* items, long count, long k, int sign)
    bint best_few(uint64_t* places, const void* items, long count, long k, int sign)
    uint64_t floats_reaching(const void* items, long count, int bar, int sign)

ctypedef fused bits_t:
    int8_t
    any_int16
    any_int32
    any_int64

cdef enum:
    MANY = 128  # items

cdef enum Purpose:
    ITEMS  # a key gives its item back: the zeros differ, and a NaN is the best
    PLACES  # the zeros are equal, and a NaN is the worst
    RANKS  # the zeros are equal, and a NaN is above every number
    TRUTHS  # the bytes of bools, whose best is given back as 0 or 1

cdef struct Order:  # each field is cut to the width of the items
    int64_t magnitude  # the bits of a float but its sign, and 0 for an integer
    int64_t infinity  # a larger magnitude is a NaN
    int64_t nan  # the key of one
    int64_t joins_zeros  # all ones, or 0
    int64_t flipped  # the bits that are turned over at the end
    int64_t enough  # a key that no later item need beat
    Purpose purpose
    bint is_wide  # whether the items are float32, and floats.h may search them


cdef inline Order order_for(Kind kind, bint largest, Purpose purpose) noexcept:
    """The best item is the largest or the smallest, and gets the highest key."""
    cdef int64_t top = <int64_t>(<uint64_t>-1 >> 65 - 8 * width_of(kind))
    cdef Order order = Order(
        0, 0, top, 0, (~top if is_unsigned(kind) else 0) ^ -(not largest), top, purpose, False
    )
    order.is_wide = kind == FLOAT32 and vectors() == WITH_AVX512
    if kind >= FLOAT16:
        order.magnitude, order.joins_zeros = top, -(purpose != ITEMS)
        order.infinity = top - (<int64_t>1 << fraction_bits(kind)) + 1
        if purpose == PLACES or purpose == RANKS and not largest:
            order.nan = ~top
    if purpose == TRUTHS and largest:
        order.enough = ~top + 1
    return order


cdef inline int fraction_bits(Kind kind) noexcept:
    if kind <= BFLOAT16:
        return 10 if kind == FLOAT16 else 7
    return 23 if kind == FLOAT32 else 52


cdef inline bits_t key_of(bits_t bits, Order order) noexcept nogil:
    if sizeof(bits_t) == 1:  # no float is so narrow
        return bits ^ <bits_t>order.flipped
    cdef bits_t sign = bits >> 8 * sizeof(bits_t) - 1
    cdef bits_t key = (bits ^ (sign & <bits_t>order.magnitude)) - (sign & <bits_t>order.joins_zeros)
    cdef bits_t is_nan = -(<bits_t>(bits & <bits_t>order.magnitude) > <bits_t>order.infinity)
    key ^= <bits_t>order.flipped
    return key ^ ((key ^ <bits_t>order.nan) & is_nan)


cdef inline bits_t ordered(bits_t bits, Order order) noexcept nogil:
    """In the order of the items or against it, with NaNs at both ends. It is its own inverse."""
    if sizeof(bits_t) == 1 or not order.magnitude:
        return bits ^ <bits_t>order.flipped
    return bits ^ (bits >> 8 * sizeof(bits_t) - 1 & <bits_t>order.magnitude)


cdef inline bits_t item_with(bits_t key, Order order) noexcept nogil:
    if order.magnitude and key == <bits_t>order.nan:  # the plain one has just its first bit more
        return <bits_t>(order.infinity | order.infinity >> 1)
    key ^= <bits_t>order.flipped
    if order.purpose == TRUTHS:
        return key != 0
    return key ^ (key >> 8 * sizeof(bits_t) - 1 & <bits_t>order.magnitude)


cdef inline int sign_for(Order order) noexcept nogil:
    return <int>order.flipped & INT32_MIN


cdef inline bits_t least_key(bits_t _) noexcept nogil:
    return <bits_t>(<uint64_t>1 << 8 * sizeof(bits_t) - 1)


cdef inline bits_t best_key(const bits_t* items, Py_ssize_t count, Order order) noexcept nogil:
    cdef bits_t best = least_key[bits_t](0), key
    cdef Py_ssize_t i
    if bits_t is any_int32 and order.is_wide:
        key = best_float(items, count, sign_for(order))
        if key:
            return key_of[bits_t](key, order)
    if bits_t is int8_t or not order.magnitude:
        for i in range(count):
            best = max(best, <bits_t>(items[i] ^ <bits_t>order.flipped))
    elif count < MANY or not best_of_floats(items, count, order, &best):
        for i in range(count):
            best = max(best, key_of[bits_t](items[i], order))
    return best


cdef inline bint best_of_floats(
    const bits_t* items, Py_ssize_t count, Order order, bits_t* best
) noexcept nogil:
    """With a third of the work: the best is one of three extremes of the bits as they are.

    False if a NaN is among those and does not win, since it may then hide the best.
    """
    cdef bits_t sign = least_key[bits_t](0), high = sign, low = ~sign, most_negative = sign
    cdef Py_ssize_t i
    for i in range(count):
        high, low = max(high, items[i]), min(low, items[i])
        most_negative = max(most_negative, <bits_t>(items[i] ^ sign))
    cdef bits_t[3] extremes = [high, low, most_negative ^ sign]
    cdef bits_t found = sign, key
    for i in range(3):
        key = key_of[bits_t](extremes[i], order)
        if key == sign:
            return False
        found = max(found, key)
    best[0] = found
    return True
