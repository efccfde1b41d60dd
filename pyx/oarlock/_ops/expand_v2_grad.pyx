"""expand_v2_grad: one tile of the result at a time, summed in a wide type and rounded once.

Threads take whole tiles, so the order of summation does not depend on their number.
"""

cimport numpy as cnp
from libc.stdint cimport uint64_t
from libc.string cimport memset

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.axes cimport MAX_AXES, Axes, advance, merge_axes
from oarlock._core.half cimport from_half, to_half
from oarlock._core.memory cimport (
    AHEAD,
    Buffer,
    any_double,
    any_float,
    any_uint16,
    any_uint32,
    any_uint64,
    cut,
    items_of,
    prefetch,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport (
    dtype_of,
    is_float,
    is_signed,
    nbytes_of,
    same_dtype,
    shape_of,
    size_of,
)
from oarlock._core.threads cimport Task, exceeds_cache, has_avx2, parts_for, run, share
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal
from oarlock._core.records import Attribute, Input, Output, declare


cdef extern from *:
    "VECTORISED(reduce)"
    Task reduce_for(bint avx2)

cnp.import_array()

cdef str OP = "expand_v2_grad"

ctypedef fused value_t:
    any_uint16  # the bits of a float16
    any_float
    any_double
    any_uint32  # integers are summed unsigned, so that they wrap
    any_uint64

ctypedef fused total_t:
    double
    uint64_t

cdef enum:
    TILE = 512  # totals
    LANES = 8  # totals that share one long row

cdef struct Job:
    Buffer grad
    Buffer out
    Axes axes
    bint floats
    bint uncached
    int tiled  # the innermost kept axis: 0, or 2 if the innermost axis of all is summed
    Py_ssize_t tiles_across  # that axis
    Py_ssize_t tiles


def expand_v2_grad(x, out_grad, *, out=None, profile="original"):
    """Sum `out_grad` over every axis along which `x` was broadcast, into the shape of `x`.

    Only the shape and dtype of `x` are read. Floats are summed in at least float32 and rounded
    once; integers wrap.

    >>> expand_v2_grad([[0], [0]], [[1, 2, 3], [4, 5, 6]]).tolist()
    [[6], [15]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray small = as_tensor(OP, "x", x)
    cdef cnp.ndarray grad = as_tensor(OP, "out_grad", out_grad)
    check(small, grad)

    cdef cnp.ndarray result = new_result(
        OP, small.ndim, small.shape, dtype_of(small), out, (small, grad)
    )
    if size_of(grad) == 0:
        memset(result.data, 0, nbytes_of(result))
        return result
    cdef Job job
    merge_axes(&job.axes, small, grad.shape, grad.ndim, 1)
    grad = packed(grad)
    job.grad, job.out, job.floats = items_of(grad), items_of(result), is_float(grad)
    job.tiled = 0 if job.axes.sizes[0] > 1 else 2
    job.tiles_across = (job.axes.sizes[job.tiled] + TILE - 1) // TILE
    job.tiles = job.out.length // job.axes.sizes[job.tiled] * job.tiles_across
    cdef Py_ssize_t work = nbytes_of(grad) + nbytes_of(result)
    job.uncached = exceeds_cache(4 * work)  # sooner than a copy, which has memcpy to beat
    run(reduce_for(has_avx2()), &job, parts_for(work, job.tiles), work)
    return result


OPERATOR = declare(
    OP,
    functions=(expand_v2_grad,),
    graph_type="expand_v2_grad",
    inputs=(
        Input("X", "x"),
        Input("Out@GRAD", "out_grad"),
        Input("Shape", None, required=False),
        Input("expand_shapes_tensor", None, "list", required=False),
    ),
    attributes=(Attribute("shape", None, required=False),),
    outputs=(Output("X@GRAD"),),
)


cdef int check(cnp.ndarray x, cnp.ndarray grad) except -1:
    cdef int new_axes = grad.ndim - x.ndim, axis
    if not (is_float(x) or is_signed(x, 4) or is_signed(x, 8)):
        raise refusal(
            OP, "dtype", f"x is {x.descr}, but must be float16, float32, float64, int32 or int64"
        )
    if not same_dtype(grad, x):
        raise refusal(OP, "same_dtype", f"out_grad is {grad.descr}, but x is {x.descr}")
    if new_axes < 0:
        raise refusal(
            OP, "grad_covers_rank", f"out_grad has rank {grad.ndim}, below x's rank of {x.ndim}"
        )
    for axis in range(x.ndim):
        if x.shape[axis] != 1 and x.shape[axis] != grad.shape[new_axes + axis]:
            raise refusal(
                OP,
                "size_matches",
                f"x has shape {shape_of(x)}, whose axis {axis} does not expand to out_grad's "
                f"shape {shape_of(grad)}",
            )
    return 0


cdef void reduce "reduce"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.tiles, part, parts), stop = share(job.tiles, part + 1, parts)
    cdef double[TILE] floats
    cdef uint64_t[TILE] integers
    if job.grad.itemsize == 2:
        reduce_tiles(<any_uint16*>NULL, &floats[0], job, first, stop)
    elif job.floats and job.grad.itemsize == 4:
        reduce_tiles(<any_float*>NULL, &floats[0], job, first, stop)
    elif job.floats:
        reduce_tiles(<any_double*>NULL, &floats[0], job, first, stop)
    elif job.grad.itemsize == 4:
        reduce_tiles(<any_uint32*>NULL, &integers[0], job, first, stop)
    else:
        reduce_tiles(<any_uint64*>NULL, &integers[0], job, first, stop)


cdef inline void reduce_tiles(
    value_t* out, total_t* totals, Job* job, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """`out` comes in only to give the type."""
    cdef const Py_ssize_t* sizes = job.axes.sizes
    cdef const Py_ssize_t* strides = job.axes.large_strides
    cdef Py_ssize_t[MAX_AXES] index
    cdef Py_ssize_t line = first // job.tiles_across, start = first % job.tiles_across * TILE
    cdef Py_ssize_t out_at = line * sizes[job.tiled] + start, grad_at = 0, width, i
    cdef int axis
    for axis in range(job.tiled + 1, job.axes.count):
        index[axis] = 0
        if axis % 2 == 0 and line:
            index[axis], line = line % sizes[axis], line // sizes[axis]
            grad_at += index[axis] * strides[axis]

    for _ in range(first, stop):
        width = min(sizes[job.tiled] - start, <Py_ssize_t>TILE)
        for i in range(width):
            totals[i] = 0
        add_block(out, totals, job, grad_at + start * strides[job.tiled], width)
        while advance(index, &grad_at, sizes, strides, 3, job.axes.count, 2):
            add_block(out, totals, job, grad_at + start * strides[job.tiled], width)
        out = <value_t*>cut(job.out, out_at, width)
        for i in range(width):
            if value_t is any_uint16:
                out[i] = to_half(<float>totals[i])
            else:
                out[i] = <value_t>totals[i]
        out_at += width
        start += width
        if start == sizes[job.tiled]:
            start = 0
            advance(index, &grad_at, sizes, strides, job.tiled + 2, job.axes.count, 2)


cdef inline void add_block(
    value_t* grad, total_t* totals, Job* job, Py_ssize_t at, Py_ssize_t width
) noexcept nogil:
    """Adds to `width` totals their values along axis 1. `grad` comes in only to give the type."""
    cdef Py_ssize_t count = job.axes.sizes[1], stride = job.axes.sizes[0]
    if job.tiled == 0:
        grad = <value_t*>cut(job.grad, at, (count - 1) * stride + width)
        if stride <= TILE // 8 and count * stride >= 8 * TILE:
            add_narrow_columns(grad, totals, count, width)
        else:
            add_columns(grad, totals, count, width, stride)
        return
    grad = <value_t*>cut(job.grad, at, width * count)
    if count == 2:
        add_short_rows(grad, totals, width, 2)
    elif count == 3:
        add_short_rows(grad, totals, width, 3)
    elif count == 4:
        add_short_rows(grad, totals, width, 4)
    elif count < 2 * LANES:
        add_short_rows(grad, totals, width, count)
    elif job.uncached:
        add_long_rows(grad, totals, width, count, True)
    else:
        add_long_rows(grad, totals, width, count, False)


cdef inline void add_one(value_t* value, total_t* total) noexcept nogil:
    if value_t is any_uint16:
        total[0] += <total_t>from_half(value[0])
    else:
        total[0] += <total_t>value[0]


cdef inline void add_four(value_t* values, total_t* total, Py_ssize_t stride) noexcept nogil:
    """Summed in their own width first, so that widening is paid for once in four."""
    cdef value_t a = values[0], b = values[stride], c = values[2 * stride], d = values[3 * stride]
    if value_t is any_uint16:
        total[0] += <total_t>((from_half(a) + from_half(b)) + (from_half(c) + from_half(d)))
    else:
        total[0] += <total_t>((a + b) + (c + d))


cdef inline void add_sixteen(value_t* values, total_t* total, Py_ssize_t stride) noexcept nogil:
    cdef value_t[4] sums
    cdef int i
    for i in range(4):
        if value_t is any_uint16:
            add_four(&values[4 * i * stride], total, stride)
        else:
            sums[i] = values[i * stride] + values[(i + 4) * stride]
            sums[i] += values[(i + 8) * stride] + values[(i + 12) * stride]
    if value_t is not any_uint16:
        add_four(&sums[0], total, 1)


cdef inline void add_columns(
    value_t* grad, total_t* totals, Py_ssize_t rows, Py_ssize_t width, Py_ssize_t stride
) noexcept nogil:
    cdef Py_ssize_t row = 0, i
    while row + 4 <= rows:
        for i in range(width):
            add_four(&grad[row * stride + i], &totals[i], stride)
        row += 4
    for row in range(row, rows):
        for i in range(width):
            add_one(&grad[row * stride + i], &totals[i])


cdef inline void add_narrow_columns(
    value_t* grad, total_t* totals, Py_ssize_t rows, Py_ssize_t width
) noexcept nogil:
    """Takes many narrow rows as one wide one, and folds its totals at the end."""
    cdef total_t[TILE] wide
    cdef Py_ssize_t fold = TILE // width, done = rows - rows % fold, copy, i
    memset(wide, 0, sizeof(wide))
    add_columns(grad, &wide[0], rows // fold, fold * width, fold * width)
    add_columns(&grad[done * width], totals, rows - done, width, width)
    for copy in range(fold):
        for i in range(width):
            totals[i] += wide[copy * width + i]


cdef inline void add_short_rows(
    value_t* grad, total_t* totals, Py_ssize_t rows, Py_ssize_t length
) noexcept nogil:
    cdef Py_ssize_t row, i
    cdef total_t total
    for row in range(rows):
        total = totals[row]
        for i in range(length):
            add_one(&grad[row * length + i], &total)
        totals[row] = total


cdef inline void add_long_rows(
    value_t* grad, total_t* totals, Py_ssize_t rows, Py_ssize_t length, bint uncached
) noexcept nogil:
    cdef total_t[LANES] lanes
    cdef Py_ssize_t row, at, i
    for row in range(rows):
        for i in range(LANES):
            lanes[i] = 0
        at = 0
        while at + 16 * LANES <= length:
            for i in range(16 * LANES * <int>sizeof(value_t) // 64 if uncached else 0):
                prefetch(&grad[at], 2 * AHEAD + 64 * i)
            for i in range(LANES):
                add_sixteen(&grad[at + i], &lanes[i], LANES)
            at += 16 * LANES
        if at < length:
            for i in range((length - at) * <int>sizeof(value_t) // 64 + 1 if uncached else 0):
                prefetch(&grad[at], 2 * AHEAD + 64 * i)
            add_columns(&grad[at], &lanes[0], (length - at) // LANES, LANES, LANES)
            for i in range(length - length % LANES, length):
                add_one(&grad[i], &totals[row])
        for i in range(LANES // 2):
            lanes[i] += lanes[i + LANES // 2]
        totals[row] += (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
        grad += length
