"""The sum that undoes a broadcast: one tile of the result at a time, summed wide and then rounded.

Threads take whole tiles, so the order of summation does not depend on their number.
"""

cimport numpy as cnp
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from oarlock._core.memory cimport (
    Buffer,
    any_double,
    any_float,
    any_uint32,
    any_uint64,
    cut,
    items_of,
)
from oarlock._core.tensors cimport MAX_RANK, is_float, is_signed, nbytes_of, size_of
from oarlock._core.threads cimport Loop, exceeds_cache, has_avx2, parts_for, run, share
from oarlock._engines.axes cimport Axis, Odometer, Offsets, add_axis, advance, seek
from oarlock._engines.sums cimport ADD_COLUMNS, ADD_ROWS, STORE, Block, take_16_bit_step, take_step


cdef extern from * nogil:
    """
    VECTORISED_LOOP(float16_loop) VECTORISED_LOOP(bfloat16_loop) VECTORISED_LOOP(float32_loop)
    VECTORISED_LOOP(float64_loop) VECTORISED_LOOP(int32_loop) VECTORISED_LOOP(int64_loop)
    """
    Loop float16_loop_for(bint avx2)
    Loop bfloat16_loop_for(bint avx2)
    Loop float32_loop_for(bint avx2)
    Loop float64_loop_for(bint avx2)
    Loop int32_loop_for(bint avx2)
    Loop int64_loop_for(bint avx2)

cnp.import_array()

cdef enum:
    MAX_AXES = MAX_RANK + 3
    TILE = 512  # totals

cdef struct Job:
    Buffer values
    Buffer out
    Loop loop  # for the type of the values
    Loop totals_loop  # for that of their totals
    bint uncached
    # Axes count from the innermost, and there are at least three. Even ones are kept, and odd ones
    # are summed.
    int rank
    Axis[MAX_AXES] axes  # with strides in items
    int tiled  # the innermost kept axis: 0, or 2 if the innermost axis of all is summed
    Py_ssize_t tiles_across  # that axis
    Py_ssize_t tiles


cdef void sum_into(cnp.ndarray result, cnp.ndarray values) noexcept:
    """Adds up the values that a broadcast of each item of `result` would fill.

    result: OUT, C-contiguous. Its shape broadcasts to that of `values`.
    values: C-contiguous and native, of the same dtype: a float, bfloat16, int32 or int64.
    """
    if size_of(values) == 0:
        memset(result.data, 0, nbytes_of(result))
        return
    cdef Job job
    job.values, job.out = items_of(values), items_of(result)
    choose_loops(&job, values)
    merge_axes(&job, result, values)
    job.tiled = 0 if job.axes[0].size > 1 else 2
    job.tiles_across = (job.axes[job.tiled].size + TILE - 1) // TILE
    job.tiles = job.out.length // job.axes[job.tiled].size * job.tiles_across
    cdef Py_ssize_t work = nbytes_of(values) + nbytes_of(result)
    job.uncached = exceeds_cache(4 * work)  # sooner than a copy, which has memcpy to beat
    run(sum_tiles, &job, parts_for(work, job.tiles), work)


cdef void choose_loops(Job* job, cnp.ndarray values) noexcept:
    cdef bint avx2 = has_avx2()
    job.totals_loop = float64_loop_for(avx2)
    if is_signed(values, 4):
        job.loop = job.totals_loop = int32_loop_for(avx2)
    elif is_signed(values, 8):
        job.loop = job.totals_loop = int64_loop_for(avx2)
    elif job.values.itemsize == 2:
        job.loop = float16_loop_for(avx2) if is_float(values) else bfloat16_loop_for(avx2)
    else:
        job.loop = float32_loop_for(avx2) if job.values.itemsize == 4 else job.totals_loop


cdef void merge_axes(Job* job, cnp.ndarray result, cnp.ndarray values) noexcept:
    """Merges neighbouring axes until kept and summed ones alternate."""
    cdef int new_axes = values.ndim - result.ndim, axis
    cdef Py_ssize_t kept = 1, stride = 1, size
    cdef bint summed
    job.axes[0], job.axes[1], job.axes[2], job.rank = Axis(1, 1, 1), Axis(1, 0, 0), Axis(1, 0, 0), 1
    for axis in range(values.ndim - 1, -1, -1):
        size, summed = values.shape[axis], axis < new_axes or result.shape[axis - new_axes] == 1
        job.rank = add_axis(job.axes, job.rank, Axis(size, 0 if summed else kept, stride))
        kept, stride = kept * (1 if summed else size), stride * size
    job.rank = max(job.rank, 3)


cdef void sum_tiles(void* shared, int part, int parts) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.tiles, part, parts), stop = share(job.tiles, part + 1, parts)
    cdef Py_ssize_t length = job.axes[job.tiled].size
    cdef Py_ssize_t line = first // job.tiles_across, start = first % job.tiles_across * TILE
    cdef Py_ssize_t out_at = line * length + start, width
    cdef Py_ssize_t[MAX_AXES] index
    cdef Odometer summed = Odometer(&job.axes[0], &index[0], 3, job.rank, 2)
    cdef Odometer kept = Odometer(&job.axes[0], &index[0], job.tiled + 2, job.rank, 2)
    cdef Offsets at = Offsets(0, 0)
    cdef uint64_t[TILE] totals
    cdef Block finished
    seek(summed, 0, &at)
    seek(kept, line, &at)
    for _ in range(first, stop):
        width = min(length - start, <Py_ssize_t>TILE)
        memset(totals, 0, width * sizeof(uint64_t))
        while True:
            add_block(job, totals, width, at.source + start * job.axes[job.tiled].source_stride)
            if not advance(summed, &at):
                break
        finished = Block(STORE, cut(job.out, out_at, width), &totals[0], width, 0, 0, False)
        job.loop(&finished)
        out_at += width
        start += width
        if start == length:
            start = 0
            advance(kept, &at)


cdef inline void add_block(
    const Job* job, void* totals, Py_ssize_t width, Py_ssize_t at
) noexcept nogil:
    """Adds to `width` totals their values along axis 1."""
    cdef Py_ssize_t count = job.axes[1].size, stride = job.axes[0].size
    cdef Block block = Block(ADD_ROWS, NULL, totals, width, count, stride, job.uncached)
    if job.tiled == 0:
        block.step, block.values = ADD_COLUMNS, cut(job.values, at, (count - 1) * stride + width)
        if stride <= TILE // 8 and count * stride >= 8 * TILE:
            add_narrow_columns(job, &block)
    else:
        block.values = cut(job.values, at, width * count)
    job.loop(&block)


cdef void add_narrow_columns(const Job* job, Block* block) noexcept nogil:
    """Takes many narrow rows as one wide one. The rows that are left over stay in the block."""
    cdef uint64_t[TILE] totals
    cdef Py_ssize_t fold = TILE // block.width & ~3, width = fold * block.width  # whole vectors
    cdef Block wide = Block(
        ADD_COLUMNS, block.values, &totals[0], width, block.count // fold, width, False
    )
    cdef Block folded = Block(
        ADD_COLUMNS, <char*>totals, block.totals, block.width, fold, block.width, False
    )
    memset(totals, 0, sizeof(totals))
    job.loop(&wide)
    job.totals_loop(&folded)
    block.values += wide.count * width * job.values.itemsize
    block.count %= fold


cdef void float16_loop "float16_loop"(void* given) noexcept nogil:
    take_16_bit_step(<Block*>given, False, float32_loop_for(has_avx2()))


cdef void bfloat16_loop "bfloat16_loop"(void* given) noexcept nogil:
    take_16_bit_step(<Block*>given, True, float32_loop_for(has_avx2()))


cdef void float32_loop "float32_loop"(void* given) noexcept nogil:
    cdef const Block* block = <Block*>given
    take_step(<any_float*>block.values, <double*>block.totals, block)


cdef void float64_loop "float64_loop"(void* given) noexcept nogil:
    cdef const Block* block = <Block*>given
    take_step(<any_double*>block.values, <double*>block.totals, block)


cdef void int32_loop "int32_loop"(void* given) noexcept nogil:
    cdef const Block* block = <Block*>given
    take_step(<any_uint32*>block.values, <uint32_t*>block.totals, block)


cdef void int64_loop "int64_loop"(void* given) noexcept nogil:
    cdef const Block* block = <Block*>given
    take_step(<any_uint64*>block.values, <uint64_t*>block.totals, block)
