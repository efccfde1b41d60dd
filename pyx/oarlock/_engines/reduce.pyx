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
    Py_ssize_t[MAX_AXES] sizes
    Py_ssize_t[MAX_AXES] strides  # in values
    int tiled  # the innermost kept axis: 0, or 2 if the innermost axis of all is summed
    Py_ssize_t tiles_across  # that axis
    Py_ssize_t tiles


cdef void sum_into(cnp.ndarray result, cnp.ndarray values) noexcept:
    """Both are packed and of one dtype, and `result` broadcasts to the shape of `values`."""
    if size_of(values) == 0:
        memset(result.data, 0, nbytes_of(result))
        return
    cdef Job job
    job.values, job.out = items_of(values), items_of(result)
    choose_loops(&job, values)
    merge_axes(&job, result, values)
    job.tiled = 0 if job.sizes[0] > 1 else 2
    job.tiles_across = (job.sizes[job.tiled] + TILE - 1) // TILE
    job.tiles = job.out.length // job.sizes[job.tiled] * job.tiles_across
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
    cdef int new_axes = values.ndim - result.ndim, last = 0, axis
    cdef bint summed
    job.sizes[0] = job.sizes[1] = job.sizes[2] = job.strides[0] = 1
    for axis in range(values.ndim - 1, -1, -1):
        if values.shape[axis] > 1:
            summed = axis < new_axes or result.shape[axis - new_axes] == 1
            if summed != last % 2:
                last += 1
                job.sizes[last] = 1
            job.sizes[last] *= values.shape[axis]
    job.rank = max(last + 1, 3)
    for axis in range(1, job.rank):
        job.strides[axis] = job.strides[axis - 1] * job.sizes[axis - 1]


cdef void sum_tiles(void* shared, int part, int parts) noexcept nogil:
    cdef const Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.tiles, part, parts), stop = share(job.tiles, part + 1, parts)
    cdef Py_ssize_t length = job.sizes[job.tiled]
    cdef Py_ssize_t line = first // job.tiles_across, start = first % job.tiles_across * TILE
    cdef Py_ssize_t out_at = line * length + start, values_at = 0, width
    cdef Py_ssize_t[MAX_AXES] index
    cdef uint64_t[TILE] totals
    cdef Block finished
    cdef int axis
    for axis in range(job.tiled + 1, job.rank):
        index[axis] = 0
        if axis % 2 == 0 and line:
            index[axis], line = line % job.sizes[axis], line // job.sizes[axis]
            values_at += index[axis] * job.strides[axis]

    for _ in range(first, stop):
        width = min(length - start, <Py_ssize_t>TILE)
        memset(totals, 0, width * sizeof(uint64_t))
        while True:
            add_block(job, totals, width, values_at + start * job.strides[job.tiled])
            if not advance(job, index, &values_at, 3):
                break
        finished = Block(STORE, cut(job.out, out_at, width), &totals[0], width, 0, 0, False)
        job.loop(&finished)
        out_at += width
        start += width
        if start == length:
            start = 0
            advance(job, index, &values_at, job.tiled + 2)


cdef inline bint advance(
    const Job* job, Py_ssize_t* index, Py_ssize_t* offset, int axis
) noexcept nogil:
    """Counts on through every other axis from `axis`, as an odometer does. False once back at 0."""
    while axis < job.rank:
        index[axis] += 1
        offset[0] += job.strides[axis]
        if index[axis] < job.sizes[axis]:
            return True
        index[axis] = 0
        offset[0] -= job.strides[axis] * job.sizes[axis]
        axis += 2
    return False


cdef inline void add_block(
    const Job* job, void* totals, Py_ssize_t width, Py_ssize_t at
) noexcept nogil:
    """Adds to `width` totals their values along axis 1."""
    cdef Py_ssize_t count = job.sizes[1], stride = job.sizes[0]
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
