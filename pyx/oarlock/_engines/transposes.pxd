# The strided copy's loops for a plane whose columns are contiguous in the source, and whose rows
# are in the target. Here, rows and columns are the source's.

from libc.stdint cimport uintptr_t

from oarlock._core.memory cimport CACHE_LINE, CACHED, STREAMED, Locality, prefetch_far
from oarlock._core.threads cimport WITH_AVX512, vectors
from oarlock._engines.axes cimport Axis, Offsets
from oarlock._engines.runs cimport copy, stream_lines

ctypedef void (*Transposer)(
    char*, long, long, const char*, long, long, long, long, long
) noexcept nogil

cdef extern from "tiles.h" nogil:
    const bint HAS_TILES
    Transposer transpose_singles, transpose_twins, transpose_quads

cdef enum:
    SEGMENT = 256  # bytes of a target's row that a block writes
    STAGE_ROW = SEGMENT + CACHE_LINE
    STAGE_COLUMNS = 64
    FETCHED_ROWS = 128  # of a block that stays in the second-level cache beside the next
    FETCHED_WIDTH = 512  # bytes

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
    if (collides or locality == STREAMED) and matrix.rows * size >= SEGMENT:
        transpose_staged(&matrix, locality)
    elif locality == CACHED:
        transpose_in_cache(&matrix)
    else:
        transpose_fetched(&matrix)


cdef inline void transpose_in_cache(const Matrix* matrix) noexcept nogil:
    """Each block reads whole cache lines."""
    cdef Py_ssize_t size = matrix.size, high = SEGMENT // size, wide = CACHE_LINE // size
    cdef Py_ssize_t stride = matrix.target_stride, row = 0, column, rows, columns
    while row < matrix.rows:
        rows, column = block_length(matrix.rows - row, high), 0
        while column < matrix.columns:
            columns = block_length(matrix.columns - column, wide)
            target = matrix.target + column * stride + row * size
            transpose_block(target, stride, matrix, row, column, rows, columns, Offsets(0, 0))
            column += columns
        row += rows


cdef inline void transpose_fetched(const Matrix* matrix) noexcept nogil:
    """A block has too many rows for the CPU's own prefetcher, so each fetches the next.

    The last one fetches the start of the plane that would follow in a batch.
    """
    cdef Py_ssize_t size = matrix.size, stride = matrix.target_stride
    cdef Py_ssize_t column = 0, row, rows, columns
    cdef Offsets lead
    while column < matrix.columns:
        columns, row = block_length(matrix.columns - column, FETCHED_WIDTH // size), 0
        while row < matrix.rows:
            rows = block_length(matrix.rows - row, FETCHED_ROWS)
            lead = Offsets(rows * size, rows * matrix.source_stride)
            if row + rows == matrix.rows:
                lead.target = columns * stride - row * size
                if column + columns == matrix.columns:
                    lead.source -= column * size
                else:
                    lead.source = columns * size - row * matrix.source_stride
            target = matrix.target + column * stride + row * size
            transpose_block(target, stride, matrix, row, column, rows, columns, lead)
            row += rows
        column += columns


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
                transpose_block(
                    stage + i * size, STAGE_ROW, matrix, top + i, column, band, wide, Offsets(0, 0)
                )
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
    Offsets lead,
) noexcept nogil:
    cdef Py_ssize_t size = matrix.size, step = matrix.source_stride
    cdef const char* source = matrix.source + row * step + column * size
    cdef Transposer transposer = transpose_singles
    if lead.target and rows * size >= 64 and vectors() == WITH_AVX512:  # no gain in the cache
        transposer = transpose_quads
    elif rows * size >= 32 and vectors():
        transposer = transpose_twins
    transposer(target, stride, lead.target, source, step, lead.source, rows, columns, size)
