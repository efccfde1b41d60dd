"""sequence_enumerate: windows are copied as if x were one sequence, and the pads written after.

That keeps the branches out of the loop that moves most of the bytes.
"""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t, uint64_t

from oarlock._core.arguments cimport as_integer, as_profile
from oarlock._core.blocks cimport is_reused
from oarlock._core.memory cimport (
    BLOCK,
    CACHED,
    STREAMED,
    Buffer,
    Locality,
    any_uint32,
    any_uint64,
    bytes_of,
    cut,
    items_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, nbytes_of, shape_of
from oarlock._core.threads cimport Task, has_avx2, locality_of, parts_for, run, share
from oarlock._engines.runs cimport copy, copy_runs, fill, word_of
from oarlock._engines.segments cimport (
    as_batch,
    check_ids,
    check_lod_given,
    check_rows,
    last_offset,
    lod_tensor,
)
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal


cdef extern from *:
    "VECTORISED(write_windows)"
    Task write_windows_for(bint avx2)

cnp.import_array()

cdef str OP = "sequence_enumerate"

cdef enum:
    STAGE = 2048  # bytes of rows that are padded in the cache before they are streamed

ctypedef fused id_t:
    any_uint32
    any_uint64

cdef struct Job:
    Buffer x  # of bytes
    Buffer out  # of bytes
    Buffer offsets
    Py_ssize_t rows
    Py_ssize_t window
    Py_ssize_t itemsize
    uint64_t pad
    Locality locality


def sequence_enumerate(x, win_size, pad_value=0, *, out=None, profile="original"):
    """List the window of `win_size` ids that starts at each row, padded past its sequence's end.

    `x` is a LoDTensor of shape [N, 1], int32 or int64. Its sequences come from level 0, and every
    level is copied to the result.

    >>> windows = sequence_enumerate(LoDTensor([[1], [2], [3]], [[0, 2, 3]]), 2)
    >>> windows.data.tolist()
    [[1, 2], [2, 0], [3, 0]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray data
    cdef tuple lod, inputs
    data, lod, inputs = as_batch(OP, x, True)
    cdef int64_t window = as_integer(OP, "win_size", win_size)
    cdef int64_t pad = as_integer(OP, "pad_value", pad_value)
    check_attributes(window, pad)
    check_input(data, lod)

    cdef cnp.npy_intp[2] shape = [data.shape[0], window]
    result = new_result(OP, 2, shape, dtype_of(data), out, inputs)
    data = packed(data)
    cdef Py_ssize_t work = nbytes_of(result) + nbytes_of(data)
    cdef Job job = Job(
        x=bytes_of(data),
        out=bytes_of(result),
        offsets=items_of(lod[0]),
        rows=shape[0],
        window=window,
        itemsize=cnp.PyArray_ITEMSIZE(data),
        pad=word_of(pad, cnp.PyArray_ITEMSIZE(data)),
        locality=locality_of(work, out is not None or is_reused(result)),
    )
    run(write_windows_for(has_avx2()), &job, parts_for(work, job.rows), work)
    return lod_tensor(result, lod)


cdef int check_attributes(int64_t window, int64_t pad) except -1:
    if window < 2:
        raise refusal(OP, "window_at_least_two", f"win_size is {window}, but must be at least 2")
    if window > INT32_MAX:
        raise refusal(OP, "window_fits_int32", f"win_size is {window}, but must fit 32 bits")
    if not INT32_MIN <= pad <= INT32_MAX:
        raise refusal(OP, "pad_fits_int32", f"pad_value is {pad}, but must fit 32 bits")
    return 0


cdef int check_input(cnp.ndarray data, tuple lod) except -1:
    check_ids(OP, data)
    check_lod_given(OP, lod)
    check_rows(OP, data, last_offset(OP, lod, 0), 0)
    if data.ndim != 2:
        detail = f"x has shape {shape_of(data)}, but must be [N, 1]: use reshape(-1, 1)"
        raise refusal(OP, "rank_two", detail)
    if data.shape[1] != 1:
        raise refusal(OP, "width_one", f"x has shape {shape_of(data)}, but must be [N, 1]")
    return 0


cdef void write_windows "write_windows"(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef Py_ssize_t first = share(job.rows, part, parts), last = share(job.rows, part + 1, parts)
    cdef Py_ssize_t row_size = job.window * job.itemsize, sequence = 0, stop, size
    cdef bint staged = job.locality == STREAMED and row_size <= STAGE
    cdef Py_ssize_t block_rows = STAGE // row_size if staged else BLOCK // row_size + 1
    cdef char[STAGE] stage
    cdef char* target
    cdef Buffer block
    if job.locality == STREAMED:
        job.locality = CACHED
    while first < last:
        stop = min(first + block_rows, last)
        size = (stop - first) * row_size
        target = cut(job.out, first * row_size, size)
        block.data, block.length, block.itemsize = &stage[0] if staged else target, size, 1
        copy_windows(&job, block, first, stop)
        if job.window == 2:  # bigrams, the commonest, get a loop with that constant
            sequence = write_pads(&job, block, sequence, first, stop, 2)
        else:
            sequence = write_pads(&job, block, sequence, first, stop, job.window)
        if staged:
            copy(target, stage, size, STREAMED)
        first = stop


cdef inline void copy_windows(
    Job* job, Buffer block, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """`block` is to hold rows `first` to `stop`."""
    cdef Py_ssize_t row_size = job.window * job.itemsize, row, size
    cdef Py_ssize_t whole = min(job.rows - job.window + 1, stop)  # later windows pass x's end
    if job.window == 2 and job.itemsize == 4:
        copy_pairs(<any_uint32*>cut(block, 0, (whole - first) * 8), job, first, whole - first)
    elif job.window == 2:
        copy_pairs(<any_uint64*>cut(block, 0, (whole - first) * 16), job, first, whole - first)
    elif whole > first:
        copy_runs(
            cut(block, 0, (whole - first) * row_size),
            row_size,
            cut(job.x, first * job.itemsize, (whole - first - 1) * job.itemsize + row_size),
            job.itemsize,
            whole - first,
            row_size,
            job.locality,
        )
    for row in range(max(whole, first), stop):
        size = (job.rows - row) * job.itemsize
        source = cut(job.x, row * job.itemsize, size)
        copy(cut(block, (row - first) * row_size, size), source, size, CACHED)


cdef inline void copy_pairs(id_t* out, Job* job, Py_ssize_t first, Py_ssize_t rows) noexcept nogil:
    """The compiler makes this shuffles of whole vectors."""
    cdef const id_t* x = <id_t*>cut(job.x, first * sizeof(id_t), (rows + 1) * sizeof(id_t))
    cdef Py_ssize_t row
    for row in range(rows):
        out[2 * row], out[2 * row + 1] = x[row], x[row + 1]


cdef inline Py_ssize_t write_pads(
    Job* job,
    Buffer block,
    Py_ssize_t sequence,
    Py_ssize_t first,
    Py_ssize_t stop,
    Py_ssize_t window,
) noexcept nogil:
    """Pads rows `first` to `stop`, from `sequence` on. Returns the sequence to go on from."""
    cdef const int64_t* bounds
    cdef Py_ssize_t itemsize = job.itemsize, start, end, row, size
    while True:
        bounds = <int64_t*>cut(job.offsets, sequence, 2)
        start, end = bounds[0], bounds[1]
        for row in range(max(start, end - window + 1, first), min(end, stop)):
            size = (row + window - end) * itemsize
            fill(cut(block, (row + 1 - first) * window * itemsize - size, size), job.pad, size)
        if end >= stop:
            return sequence
        sequence += 1
