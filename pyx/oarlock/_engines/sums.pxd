# The loops that add values to totals, and store the totals. Only these know the values' type.
#
# Every float is widened to a double before it is added, so the order of a sum shows only where a
# double rounds. Integers are added unsigned, so that they wrap.

from libc.stdint cimport uint32_t, uint64_t

from oarlock._core.half cimport from_bfloat, from_half, to_bfloat, to_half
from oarlock._core.memory cimport (
    AHEAD,
    any_double,
    any_float,
    any_uint16,
    any_uint32,
    any_uint64,
    prefetch,
)
from oarlock._core.threads cimport Loop, has_avx2


cdef extern from "sums.h" nogil:
    void add_vector(void* totals, const void* values)
    void add_four_vectors(void* totals, const void* values, Py_ssize_t stride)
    Py_ssize_t widen_with_avx2(float* floats, const any_uint16* halves, Py_ssize_t count)
    Py_ssize_t narrow_with_avx2(any_uint16* halves, const double* totals, Py_ssize_t count)
    void add_rows_with_fma(const void* values, void* totals, Py_ssize_t rows, Py_ssize_t length)

ctypedef fused value_t:
    any_float
    any_double
    any_uint32
    any_uint64

ctypedef fused total_t:
    double
    uint32_t
    uint64_t

cdef enum:
    WIDENED = 2048  # 16-bit floats that are made float32 at a time

cdef enum Step:
    ADD_COLUMNS  # each total takes a column of `count` values, which lie `stride` apart
    ADD_ROWS  # each total takes a row of `count` neighbouring values
    STORE  # each total is rounded to a value

cdef struct Block:
    Step step
    char* values
    void* totals
    Py_ssize_t width  # the number of totals
    Py_ssize_t count
    Py_ssize_t stride
    bint uncached


cdef inline void take_step(value_t* values, total_t* totals, const Block* block) noexcept nogil:
    cdef Py_ssize_t i
    if block.step == STORE:
        for i in range(block.width):
            values[i] = <value_t>totals[i]
    elif block.step == ADD_COLUMNS:
        add_columns(values, totals, block.width, block.count, block.stride)
    elif block.count == 2:  # with a constant length, the compiler adds several rows at once
        add_short_rows(values, totals, block.width, 2)
    elif block.count == 3:
        add_short_rows(values, totals, block.width, 3)
    elif block.count == 4:
        add_short_rows(values, totals, block.width, 4)
    elif block.count < 12 or sizeof(total_t) == 4:  # four such totals would be half a vector
        add_short_rows(values, totals, block.width, block.count)
    elif value_t is any_float and block.count % 16 == 0 and not block.uncached and has_avx2():
        add_rows_with_fma(values, totals, block.width, block.count)
    else:
        add_long_rows(values, totals, block.width, block.count, block.uncached)


cdef inline void add_columns(
    value_t* values, total_t* totals, Py_ssize_t width, Py_ssize_t rows, Py_ssize_t stride
) noexcept nogil:
    """Four rows at a time, so that a total is loaded and stored once for four values."""
    cdef Py_ssize_t rest = width if sizeof(total_t) == 4 else width & 3  # left to the compiler
    cdef Py_ssize_t whole = width - rest, i
    cdef value_t* last
    for _ in range(rows >> 2):
        for i in range(0, whole, 4):
            add_four_vectors(totals + i, values + i, stride)
        for i in range(rest):
            last = values + whole + i
            totals[whole + i] += (<total_t>last[0] + <total_t>last[stride]) + (
                <total_t>last[2 * stride] + <total_t>last[3 * stride]
            )
        values += 4 * stride
    for _ in range(rows & 3):
        for i in range(0, whole, 4):
            add_vector(totals + i, values + i)
        for i in range(rest):
            totals[whole + i] += <total_t>values[whole + i]
        values += stride


cdef inline void add_short_rows(
    value_t* values, total_t* totals, Py_ssize_t rows, Py_ssize_t length
) noexcept nogil:
    cdef Py_ssize_t row, i
    cdef total_t total
    for row in range(rows):
        total = totals[row]
        for i in range(length):
            total += <total_t>values[row * length + i]
        totals[row] = total


cdef inline void add_long_rows(
    value_t* values, total_t* totals, Py_ssize_t rows, Py_ssize_t length, bint uncached
) noexcept nogil:
    cdef total_t[4] lanes
    cdef total_t total
    cdef Py_ssize_t row, i
    for row in range(rows):
        lanes[0] = lanes[1] = lanes[2] = lanes[3] = 0
        for _ in range(length >> 5):
            for i in range(32 * <int>sizeof(value_t) // 64 if uncached else 0):
                prefetch(values, 2 * AHEAD + 64 * i)
            add_four_vectors(&lanes[0], values, 4)
            add_four_vectors(&lanes[0], values + 16, 4)
            values += 32
        if length & 16:
            add_four_vectors(&lanes[0], values, 4)
            values += 16
        for _ in range(length >> 2 & 3):
            add_vector(&lanes[0], values)
            values += 4
        total = totals[row]
        for i in range(length & 3):
            total += <total_t>values[i]
        values += length & 3
        totals[row] = total + ((lanes[0] + lanes[2]) + (lanes[1] + lanes[3]))


cdef inline void take_16_bit_step(const Block* block, bint bfloat, Loop add_floats) noexcept nogil:
    """The values are made float32 piece by piece, so that they need no sums of their own."""
    cdef any_uint16* values = <any_uint16*>block.values
    cdef double* totals = <double*>block.totals
    cdef Py_ssize_t done, i
    if block.step == STORE:
        done = narrow_with_avx2(values, totals, block.width) if not bfloat and has_avx2() else 0
        for i in range(done, block.width):
            values[i] = to_bfloat(totals[i]) if bfloat else to_half(<float>totals[i])
        return
    cdef float[WIDENED] floats
    cdef bint by_rows = block.step == ADD_ROWS
    cdef Py_ssize_t rows = block.width if by_rows else block.count
    cdef Py_ssize_t length = block.count if by_rows else block.width
    cdef Py_ssize_t stride = length if by_rows else block.stride
    cdef Py_ssize_t most_rows = max(WIDENED // length, 1), row = 0, at, high, wide
    cdef Block piece = block[0]
    piece.values, piece.uncached = <char*>&floats[0], False
    while row < rows:
        high, at = min(most_rows, rows - row), 0
        while at < length:
            wide = min(length - at, <Py_ssize_t>WIDENED)
            widen(floats, values + row * stride + at, high, wide, stride, bfloat)
            if by_rows:
                piece.totals, piece.width, piece.count = totals + row, high, wide
            else:
                piece.totals, piece.width, piece.count = totals + at, wide, high
                piece.stride = wide
            add_floats(&piece)
            at += wide
        row += high


cdef inline void widen(
    float* floats,
    const any_uint16* values,
    Py_ssize_t rows,
    Py_ssize_t length,
    Py_ssize_t stride,
    bint bfloat,
) noexcept nogil:
    cdef bint in_hardware = not bfloat and has_avx2()
    cdef Py_ssize_t done, i
    if stride == length:
        rows, length = 1, rows * length
    for _ in range(rows):
        done = widen_with_avx2(floats, values, length) if in_hardware else 0
        for i in range(done, length):
            floats[i] = from_bfloat(values[i]) if bfloat else from_half(values[i])
        floats, values = floats + length, values + stride
