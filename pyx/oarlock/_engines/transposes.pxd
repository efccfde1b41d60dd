# The strided copy's loops for a plane whose columns are contiguous in the source, and whose rows
# are in the target. Here, rows and columns are the source's.

from libc.stdint cimport uintptr_t

from oarlock._core.memory cimport CACHE_LINE, CACHED, STREAMED, UNCACHED, Locality, prefetch_far
from oarlock._core.threads cimport has_avx2
from oarlock._engines.axes cimport Axis
from oarlock._engines.runs cimport copy, stream_lines


cdef extern from "tiles.h" nogil:
    const bint HAS_TILES
    void transpose_singles(char*, long, const char*, long, long rows, long columns, long size)
    void transpose_twins(char*, long, const char*, long, long rows, long columns, long size)

cdef enum:
    SEGMENT = 256  # bytes of a target's row that a block writes
    STAGE_ROW = SEGMENT + CACHE_LINE
    STAGE_COLUMNS = 64

cdef struct Matrix:
    char* target
    const char* source
    Py_ssize_t target_stride
    Py_ssize_t source_stride
    Py_ssize_t rows
    Py_ssize_t columns
    Py_ssize_t size  # of an item


cdef inline bint has_tiles(Axis outer, Axis inner, Py_ssize_t size) noexcept nogil:
    return (
        HAS_TILES
        and outer.source_stride == size == inner.target_stride
        and size in (1, 2, 4, 8)
        and min(outer.size, inner.size) * size >= 16
    )


cdef inline void transpose_plane(
    char* target, const char* source, Axis outer, Axis inner, Py_ssize_t size, Locality locality
) noexcept nogil:
    cdef Matrix matrix = Matrix(
        target, source, outer.target_stride, inner.source_stride, inner.size, outer.size, size
    )
    # Rows of the target that lie about a page apart would push each other out of the cache.
    cdef bint collides = (matrix.target_stride + 16) & 4095 <= 32
    if locality < UNCACHED and not collides or matrix.rows * size < SEGMENT:
        transpose_in_cache(&matrix)
    else:
        transpose_staged(&matrix, locality)


cdef inline void transpose_in_cache(const Matrix* matrix) noexcept nogil:
    """Each block reads whole cache lines."""
    cdef Py_ssize_t size = matrix.size, high = SEGMENT // size, wide = CACHE_LINE // size
    cdef Py_ssize_t row = 0, column, rows, columns
    while row < matrix.rows:
        rows, column = block_length(matrix.rows - row, high), 0
        while column < matrix.columns:
            columns = block_length(matrix.columns - column, wide)
            transpose_block(
                matrix.target + column * matrix.target_stride + row * size,
                matrix.target_stride,
                matrix,
                row,
                column,
                rows,
                columns,
            )
            column += columns
        row += rows


cdef inline Py_ssize_t block_length(Py_ssize_t left, Py_ssize_t usual) noexcept nogil:
    """The last block takes the rest, so that none is too short for a tile."""
    return usual if left >= 2 * usual else left


cdef inline void transpose_staged(const Matrix* matrix, Locality locality) noexcept nogil:
    """Each block goes to the first-level cache, and from there to whole lines of the target.

    Where those start inside an item or differ from row to row, a block takes a line's worth more.
    """
    cdef char[STAGE_COLUMNS * STAGE_ROW + CACHE_LINE] room
    cdef char* stage = room + (-<uintptr_t>&room[0] & (CACHE_LINE - 1))
    cdef Py_ssize_t size = matrix.size, high = SEGMENT // size, band = 32 // size
    cdef Py_ssize_t wide = min(<Py_ssize_t>STAGE_COLUMNS, matrix.columns)
    cdef bint is_aligned = (<uintptr_t>matrix.target | matrix.target_stride) % CACHE_LINE == 0
    cdef Py_ssize_t extra = 0 if is_aligned else CACHE_LINE // size
    cdef Py_ssize_t row = 0, top, rows, block, next_column, column, i, done, start, stop
    cdef char* line
    while row < matrix.rows:
        top = min(row, matrix.rows - band)
        rows = min(row + high + extra, matrix.rows) - top
        for block in range((matrix.columns + wide - 1) // wide):
            next_column = block * wide
            column, done = min(next_column, matrix.columns - wide), 0
            while done < rows:
                i = min(done, rows - band)
                if next_column + wide < matrix.columns:
                    prefetch_block(matrix, top + i, next_column + wide, band, wide)
                else:
                    prefetch_block(matrix, top + i + high, 0, band, wide)
                transpose_block(stage + i * size, STAGE_ROW, matrix, top + i, column, band, wide)
                done += band
            for i in range(next_column - column, wide):
                line = matrix.target + (column + i) * matrix.target_stride
                start = row * size + (-<uintptr_t>line & (CACHE_LINE - 1))
                start, stop = start if row else 0, min(start + SEGMENT, matrix.rows * size)
                if start < stop:
                    staged = stage + i * STAGE_ROW + start - top * size
                    write_segment(line + start, staged, stop - start, locality)
        row += high


cdef inline void write_segment(
    char* target, const char* source, Py_ssize_t size, Locality locality
) noexcept nogil:
    if locality == STREAMED and (<uintptr_t>target | size) % CACHE_LINE == 0:
        stream_lines(target, source, size)
    else:
        copy(target, source, size, CACHED)


cdef inline void prefetch_block(
    const Matrix* matrix, Py_ssize_t row, Py_ssize_t column, Py_ssize_t rows, Py_ssize_t columns
) noexcept nogil:
    cdef Py_ssize_t i, at
    for i in range(row, row + rows):
        for at in range(column * matrix.size, (column + columns) * matrix.size, 64):
            prefetch_far(matrix.source, i * matrix.source_stride + at)


cdef inline void transpose_block(
    char* target,
    Py_ssize_t stride,
    const Matrix* matrix,
    Py_ssize_t row,
    Py_ssize_t column,
    Py_ssize_t rows,
    Py_ssize_t columns,
) noexcept nogil:
    cdef const char* source = matrix.source + row * matrix.source_stride + column * matrix.size
    if rows * matrix.size >= 32 and has_avx2():
        transpose_twins(target, stride, source, matrix.source_stride, rows, columns, matrix.size)
    else:
        transpose_singles(target, stride, source, matrix.source_stride, rows, columns, matrix.size)
