"""expand_v2: once the axes are merged, rows of bytes that are each written several times over."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor, is_int64
from oarlock._core.axes cimport MAX_AXES, Axes, advance, merge_axes
from oarlock._core.memory cimport (
    BLOCK,
    CACHED,
    UNCACHED,
    Buffer,
    Locality,
    any_uint16,
    any_uint32,
    any_uint64,
    bytes_of,
    cut,
    item_t,
    new_scratch,
    words_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, nbytes_of, shape_of, size_of
from oarlock._core.threads cimport Task, has_avx2, locality_of, parts_for, run, share
from oarlock._engines.runs cimport Rows, can_stream, copy_rows, fill, stream, word_of
from oarlock._engines.strided cimport packed

import reprlib

import numpy as np

from oarlock._core.errors import refusal
from oarlock._core.profiles import PADDLE_2_6, PADDLE_3_3
from oarlock._core.records import Attribute, Input, Output, declare


cdef extern from *:
    "VECTORISED(broadcast)"
    Task broadcast_for(bint avx2)

cnp.import_array()

cdef str OP = "expand_v2"

cdef enum:
    TILE = 2048  # bytes of a short pattern that are laid out once, and then copied as one

cdef struct Job:
    Buffer x
    Buffer out
    Axes axes  # in bytes
    Locality locality


def expand_v2(x, shape, *, out=None, profile="original"):
    """Broadcast `x` to `shape`, aligned from the right, into new memory. -1 keeps a size.

    `shape` is a sequence of ints or one-element arrays, or a one-dimensional integer array.

    >>> expand_v2([[1], [2]], [-1, 3]).tolist()
    [[1, 1, 1], [2, 2, 2]]
    """
    release = as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef tuple entries = as_entries(shape)
    cdef Py_ssize_t rank = len(entries), axis
    scratch = new_scratch(rank)
    cdef cnp.npy_intp* sizes = <cnp.npy_intp*>cut(words_of(scratch), 0, rank)
    for axis in range(rank):
        sizes[axis] = as_size(entries[axis], axis)
    resolve(source, sizes, rank, release)

    inputs = None if out is None else (source, shape) + entries
    result = new_result(OP, rank, sizes, dtype_of(source), out, inputs)
    cdef Py_ssize_t work = nbytes_of(result)
    if work == 0:
        return result
    cdef Job job
    merge_axes(&job.axes, source, sizes, rank, cnp.PyArray_ITEMSIZE(source))
    source = packed(source)
    work += nbytes_of(source)
    job.x, job.out = bytes_of(source), bytes_of(result)
    job.locality = locality_of(work, 0 if out is None else job.out.length)
    cdef int parts = parts_for(work, job.axes.sizes[job.axes.outermost])
    run(broadcast_for(has_avx2()), &job, parts, work)
    return result


OPERATOR = declare(
    OP,
    functions=(expand_v2,),
    graph_type="expand_v2",
    inputs=(
        Input("X", "x"),
        Input("Shape", "shape", required=False),
        Input("expand_shapes_tensor", "shape", "list", required=False),
    ),
    attributes=(Attribute("shape", "shape", required=False, default=()),),
    outputs=(Output("Out"),),
)


cdef tuple as_entries(shape):
    if isinstance(shape, (list, tuple, range)):
        return tuple(shape)
    sizes = np.asarray(shape)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu":
        raise refusal(
            OP,
            "shape_valid",
            f"shape is {reprlib.repr(shape)}, but must be a sequence or a 1-d array of integers",
        )
    return tuple(sizes.tolist())


cdef int64_t as_size(entry, Py_ssize_t axis) except? -1:
    if is_int64(entry):
        return entry
    if isinstance(entry, int) and not isinstance(entry, bool):
        return as_integer(OP, f"shape[{axis}]", entry)
    if hasattr(entry, "__array__"):
        size = as_tensor(OP, f"shape[{axis}]", entry)
        if size_of(size) == 1 and cnp.PyArray_ISINTEGER(size):
            return as_integer(OP, f"shape[{axis}]", size.item())
    raise refusal(
        OP, "shape_valid", f"shape[{axis}] is {reprlib.repr(entry)}, but must be one integer"
    )


cdef int resolve(cnp.ndarray x, cnp.npy_intp* sizes, Py_ssize_t rank, release) except -1:
    """Checks the sizes against x, and replaces each -1."""
    cdef Py_ssize_t new_axes = rank - x.ndim, axis, size, own_size
    if new_axes < 0:
        raise refusal(
            OP, "shape_covers_rank", f"shape has {rank} sizes, too few for x of shape {shape_of(x)}"
        )
    for axis in range(rank):
        size = sizes[axis]
        own_size = 1 if axis < new_axes else x.shape[axis - new_axes]
        if size > 0:
            if own_size != 1 and own_size != size:
                reason = f"x has size {own_size} there, and only 1 can be expanded"
                raise bad_size("size_matches", axis, size, reason)
        elif size == 0:
            if release < PADDLE_3_3:
                raise bad_size("size_not_zero", axis, size, "a size cannot be 0")
            if own_size > 1:
                raise bad_size("size_not_zero", axis, size, f"x has size {own_size} there")
        elif axis < new_axes:
            raise bad_size("new_axis_positive", axis, size, "a new axis needs a positive size")
        elif size == -1:
            sizes[axis] = own_size
        else:
            raise bad_size("only_minus_one", axis, size, "the only negative size is -1")
    if x.ndim == 0 and release < PADDLE_2_6:
        raise refusal(OP, "rank_positive", "x has rank 0, but needs an axis: use x.reshape(1)")
    return 0


cdef bad_size(str rule, Py_ssize_t axis, Py_ssize_t size, str reason):
    return refusal(OP, rule, f"shape[{axis}] is {size}, but {reason}")


cdef void broadcast "broadcast"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Axes* axes = &job.axes
    cdef Py_ssize_t[MAX_AXES] sizes, index
    cdef int axis
    for axis in range(axes.count):
        sizes[axis], index[axis] = axes.sizes[axis], 0
    # The threads divide the outermost axis, so each writes one stretch of the result.
    cdef Py_ssize_t first = share(sizes[axes.outermost], part, parts)
    sizes[axes.outermost] = share(sizes[axes.outermost], part + 1, parts) - first
    cdef Py_ssize_t x_at = first * axes.small_strides[axes.outermost]
    cdef Py_ssize_t out_at = first * axes.large_strides[axes.outermost]
    while True:
        repeat_rows(job, out_at, x_at, sizes[2], sizes[1], sizes[0])
        out_at += sizes[2] * sizes[1] * sizes[0]
        if not advance(index, &x_at, sizes, axes.small_strides, 3, axes.count, 1):
            return


cdef inline void repeat_rows(
    Job* job, Py_ssize_t out_at, Py_ssize_t x_at, Py_ssize_t rows, Py_ssize_t times, Py_ssize_t size
) noexcept nogil:
    """Writes each of `rows` runs of `size` bytes `times` times over."""
    cdef char* out = cut(job.out, out_at, rows * times * size)
    cdef const char* x = cut(job.x, x_at, rows * size)
    cdef Py_ssize_t row
    if size == 1 and times > 1:
        repeat_items(<uint8_t*>out, <const uint8_t*>x, rows, times, job.locality)
    elif size == 2:
        repeat_items(<any_uint16*>out, <const any_uint16*>x, rows, times, job.locality)
    elif size == 4:
        repeat_items(<any_uint32*>out, <const any_uint32*>x, rows, times, job.locality)
    elif size == 8:
        repeat_items(<any_uint64*>out, <const any_uint64*>x, rows, times, job.locality)
    else:
        for row in range(rows):
            repeat_run(job, out_at + row * times * size, x_at + row * size, times, size)


cdef inline void repeat_items(
    item_t* out, const item_t* x, Py_ssize_t rows, Py_ssize_t times, Locality locality
) noexcept nogil:
    cdef Py_ssize_t row, size = times * sizeof(item_t)
    cdef uint64_t[3] words
    if times == 2:
        repeat_few(out, x, rows, 2)
    elif times == 3:
        repeat_few(out, x, rows, 3)
    elif times == 4:
        repeat_few(out, x, rows, 4)
    elif can_stream(<char*>out, size, locality):
        for row in range(rows):
            words[0] = words[1] = words[2] = word_of(x[row], sizeof(item_t))
            stream(<char*>&out[row * times], <char*>words, size, 7)
    else:
        for row in range(rows):
            fill(<char*>&out[row * times], word_of(x[row], sizeof(item_t)), size)


cdef inline void repeat_few(
    item_t* out, const item_t* x, Py_ssize_t rows, Py_ssize_t times
) noexcept nogil:
    """With `times` a constant, the compiler makes this shuffles of whole vectors."""
    cdef Py_ssize_t row, time
    cdef item_t item
    for row in range(rows):
        item = x[row]
        for time in range(times):
            out[row * times + time] = item


cdef inline void repeat_run(
    Job* job, Py_ssize_t out_at, Py_ssize_t x_at, Py_ssize_t times, Py_ssize_t size
) noexcept nogil:
    cdef Rows source = Rows(job.x, x_at, 0)
    cdef Py_ssize_t per_tile, rest, block, at = 0
    cdef Locality locality = job.locality
    if size <= TILE // 8 and times * size >= 4 * TILE:
        per_tile = TILE // size
        rest = times % per_tile
        copy_rows(Rows(job.out, out_at, size), source, per_tile + rest, size, CACHED)
        source = Rows(job.out, out_at, 0)
        out_at += (per_tile + rest) * size
        times, size = times // per_tile - 1, per_tile * size
        locality = max(locality, UNCACHED)  # our own loop copies a hot tile faster than memcpy does
    # A long run goes block by block, so that x is fetched once however often it repeats.
    while at < size:
        block = min(size - at, <int>BLOCK)
        copy_rows(Rows(job.out, out_at + at, size), source, times, block, locality)
        source.start += BLOCK
        at += BLOCK
