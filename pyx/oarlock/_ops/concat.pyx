"""concat: each input is a matrix of bytes, and their rows are laid side by side.

The same loops, run the other way, cut a tensor into pieces for the gradient.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensors
from oarlock._core.memory cimport (
    BLOCK,
    Buffer,
    Locality,
    add_overflows,
    any_uint32,
    any_uint64,
    bytes_of,
    cut,
    new_scratch,
    words_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, same_dtype, shape_of
from oarlock._core.threads cimport Task, has_avx2, locality_of, parts_for, run, share
from oarlock._engines.runs cimport Rows, copy_rows
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal
from oarlock._core.records import Attribute, Input, Output, declare


cdef extern from *:
    "VECTORISED(move)"
    Task move_for(bint avx2)

cnp.import_array()

cdef str OP = "concat"

ctypedef fused strand_t:
    any_uint32
    any_uint64

cdef struct Piece:
    Buffer buffer
    Py_ssize_t row_size

cdef struct Job:
    Piece whole
    Piece* pieces
    Py_ssize_t count
    Py_ssize_t rows
    bint joining
    Locality locality


def concat(xs, axis=0, *, out=None, profile="original"):
    """Join tensors of one dtype along `axis`, which may be negative. No dtype is promoted.

    >>> concat([[[1], [2]], [[3, 4], [5, 6]]], axis=1).tolist()
    [[1, 3, 4], [2, 5, 6]]
    """
    as_profile(OP, profile)
    cdef tuple inputs = as_tensors(OP, xs)
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef int along = joined_shape(OP, inputs, as_integer(OP, "axis", axis), shape)
    cdef cnp.ndarray first = <cnp.ndarray>inputs[0]
    result = new_result(OP, first.ndim, shape, dtype_of(first), out, inputs)
    for x in inputs:
        if not (cnp.PyArray_ISNUMBER(<cnp.ndarray>x) and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>x)):
            inputs = tuple([packed(x) for x in inputs])
            break
    move_pieces(result, inputs, along, True, out is not None)
    return result


OPERATOR = declare(
    OP,
    functions=(concat,),
    graph_type="concat",
    inputs=(
        Input("X", "xs", "list", missing_rule="concat.inputs_given"),
        Input("AxisTensor", "axis", "integer", required=False),
    ),
    attributes=(Attribute("axis", "axis", required=False),),
    outputs=(Output("Out"),),
)


cdef int joined_shape(str op, tuple xs, int64_t axis, cnp.npy_intp* shape) except -1:
    """Checks that the inputs can be joined and fills `shape`. Returns the axis, from the left."""
    if not xs:
        raise refusal(op, "inputs_given", "xs is empty, but needs at least one input")
    cdef cnp.ndarray first = <cnp.ndarray>xs[0], x
    cdef int rank = first.ndim, dim
    cdef Py_ssize_t i
    for i in range(1, len(xs)):
        x = <cnp.ndarray>xs[i]
        if not same_dtype(x, first):
            raise refusal(
                op, "same_dtype", f"input {i + 1} is {x.descr}, but input 1 is {first.descr}"
            )
    if not -rank <= axis < rank:
        raise refusal(op, "axis_in_range", f"axis is {axis}, but input 1 has rank {rank}")
    if axis < 0:
        axis += rank

    cdef int64_t total = 0
    cdef bint overflowed = False
    for dim in range(rank):
        shape[dim] = first.shape[dim]
    for i in range(len(xs)):
        x = <cnp.ndarray>xs[i]
        if x.ndim != rank:
            raise refusal(op, "same_rank", f"input {i + 1} has rank {x.ndim}, but input 1 {rank}")
        for dim in range(rank):
            if dim != axis and x.shape[dim] != shape[dim]:
                raise refusal(
                    op,
                    "same_dims",
                    f"input {i + 1} has shape {shape_of(x)} and input 1 {shape_of(first)}, "
                    f"which differ on axis {dim}",
                )
        overflowed |= add_overflows(total, x.shape[axis], &total)
    if overflowed:
        raise refusal(op, "size_fits", f"the sizes on axis {axis} add up to 2**63 or more")
    shape[axis] = total
    return axis


cdef int move_pieces(
    cnp.ndarray whole, tuple pieces, int axis, bint joining, bint reused
) except -1:
    """Copies packed pieces into their places in `whole`, or, if not `joining`, out of them."""
    cdef Py_ssize_t size = nbytes_of(whole), i
    if size == 0:
        return 0
    cdef Job job
    job.rows = cnp.PyArray_MultiplyList(whole.shape, axis)
    job.whole = Piece(bytes_of(whole), size // job.rows)
    job.count, job.joining = len(pieces), joining
    job.locality = locality_of(2 * size, size * reused)
    scratch = new_scratch(job.count * sizeof(Piece) // 8)
    job.pieces = <Piece*>words_of(scratch).data
    cdef Buffer buffer
    for i in range(job.count):
        buffer = bytes_of(<cnp.ndarray>pieces[i])
        job.pieces[i] = Piece(buffer, buffer.length if job.rows == 1 else buffer.length // job.rows)
    run(move_for(has_avx2()), &job, parts_for(2 * size, size), 2 * size)
    return 0


cdef void move "move"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t row_size = job.whole.row_size
    if job.rows < 8 * parts:  # too few rows to divide evenly, so each thread takes some columns
        move_block(job, 0, job.rows, share(row_size, part, parts), share(row_size, part + 1, parts))
        return
    cdef Py_ssize_t row = share(job.rows, part, parts), stop = share(job.rows, part + 1, parts)
    if move_strands(job, row, stop - row):
        return
    # Thin pieces share cache lines, so all of them visit a block of rows before it is left.
    cdef Py_ssize_t block_rows = max(BLOCK // row_size, 16 if row_size < 64 * job.count else 1)
    while row < stop:
        move_block(job, row, min(block_rows, stop - row), 0, row_size)
        row += block_rows


cdef inline void move_block(
    Job* job, Py_ssize_t row, Py_ssize_t rows, Py_ssize_t left, Py_ssize_t right
) noexcept nogil:
    """Moves the bytes of `rows` rows that lie between two columns of the whole."""
    cdef Py_ssize_t column = 0, start, size, i
    cdef Piece* piece
    cdef Rows target, source
    for i in range(job.count):
        piece = &job.pieces[i]
        start = max(column, left)
        size = min(column + piece.row_size, right) - start
        if size > 0:
            target = Rows(job.whole.buffer, row * job.whole.row_size + start, job.whole.row_size)
            source = Rows(piece.buffer, row * piece.row_size + start - column, piece.row_size)
            if not job.joining:
                target, source = source, target
            copy_rows(target, source, rows, size, job.locality)
        column += piece.row_size


cdef inline bint move_strands(Job* job, Py_ssize_t row, Py_ssize_t rows) noexcept nogil:
    """Moves two to four pieces of one 4- or 8-byte item a row, if that is what they are."""
    cdef Py_ssize_t size = job.pieces[0].row_size, i
    if not 2 <= job.count <= 4 or size not in (4, 8):
        return False
    for i in range(job.count):
        if job.pieces[i].row_size != size:
            return False
    cdef char* whole = cut(job.whole.buffer, row * job.whole.row_size, rows * job.whole.row_size)
    if size == 4:
        weave_any(<any_uint32*>whole, job, row, rows)
    else:
        weave_any(<any_uint64*>whole, job, row, rows)
    return True


cdef inline void weave_any(
    strand_t* whole, Job* job, Py_ssize_t row, Py_ssize_t rows
) noexcept nogil:
    if job.count == 2:
        weave(whole, job, row, rows, 2)
    elif job.count == 3:
        weave(whole, job, row, rows, 3)
    else:
        weave(whole, job, row, rows, 4)


cdef inline void weave(
    strand_t* whole, Job* job, Py_ssize_t first, Py_ssize_t rows, Py_ssize_t count
) noexcept nogil:
    """With `count` a constant, the compiler makes this shuffles of whole vectors."""
    cdef strand_t* strands[4]
    cdef strand_t[4] items
    cdef Py_ssize_t row, i
    for i in range(count):
        strands[i] = <strand_t*>cut(
            job.pieces[i].buffer, first * sizeof(strand_t), rows * sizeof(strand_t)
        )
    if job.joining:
        for row in range(rows):
            for i in range(count):
                items[i] = strands[i][row]
            for i in range(count):
                whole[row * count + i] = items[i]
    else:
        for row in range(rows):
            for i in range(count):
                items[i] = whole[row * count + i]
            for i in range(count):
                strands[i][row] = items[i]
