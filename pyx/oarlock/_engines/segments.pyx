"""What the sequence operators share: reading a ragged batch, its offsets, and walking them.

Every level of a LoD is copied as it is read, and the loops see only the copies. So an offset that
another thread rewrites cannot lead them astray.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from oarlock._core.arguments cimport as_indices, as_integers, as_tensor, as_tuple
from oarlock._core.blocks cimport is_reused
from oarlock._core.memory cimport (
    Buffer,
    Locality,
    bytes_of,
    cut,
    items_of,
    new_scratch,
    words_of,
)
from oarlock._core.tensors cimport is_signed, nbytes_of
from oarlock._core.threads cimport Task, has_avx2, locality_of, parts_for, run, share
from oarlock._engines.runs cimport copy

from numbers import Integral

from oarlock._core.errors import InvalidArgumentError, refusal, wrong_integers
from oarlock._core.foreign import lod_of
from oarlock._values import LoDTensor


cdef extern from *:
    "VECTORISED(copy_part)"
    Task copy_part_for(bint avx2)

cnp.import_array()

cdef object new_tuple = tuple.__new__

cdef enum:
    PATTERN = 4096  # bytes of padding that are made beforehand, and then copied

cdef struct PadJob:
    Buffer padded  # of bytes, as are `rows` and `pattern`
    Buffer rows
    Buffer pattern  # whole pad values; empty when the padding is being removed
    Buffer offsets
    Py_ssize_t row_size
    Py_ssize_t padded_size  # of one sequence
    Locality locality


cdef tuple as_batch(str op, x, bint holds_ids, str name="x"):
    """Reads a ragged argument: its data, a copy of its LoD, and the arrays `out` may not overlap.

    x: a LoDTensor, a pair, a tensor of Paddle's, or anything else as data with no LoD.
    holds_ids: whether an empty list is int64.
    """
    if isinstance(x, tuple) and len(x) == 2:
        given_data, given_lod = x
    else:
        given_data, given_lod = x, None if cnp.PyArray_Check(x) else lod_of(x)
    data = as_indices(op, name, given_data) if holds_ids else as_tensor(op, name, given_data)
    cdef tuple levels = as_levels(op, given_lod)
    return data, copy_levels(op, levels), (data,) + levels


cdef lod_tensor(cnp.ndarray data, tuple lod):
    """With no levels, the bare data."""
    return new_tuple(LoDTensor, (data, lod)) if lod else data  # skips the Python constructor


cdef tuple as_levels(str op, lod):
    if lod is None:
        return ()
    if cnp.PyArray_Check(lod) and (<cnp.ndarray>lod).ndim:
        return tuple(lod if lod.size else lod[:1])  # empty levels may be countless, and are alike
    return as_tuple(op, "lod", lod)


cdef tuple copy_levels(str op, tuple levels):
    if levels and not isinstance(levels[0], (list, cnp.ndarray)):
        if isinstance(levels[0], Integral):
            detail = "lod is a flat list of offsets, but must be a list of levels: write [lod]"
            raise refusal(op, "call.argument_form", detail)
    if len(levels) == 1:  # the common case, with no name to format
        return (as_integers(op, "lod[0]", levels[0]),)
    return tuple([as_integers(op, f"lod[{i}]", level) for i, level in enumerate(levels)])


cdef int check_ids(str op, cnp.ndarray data) except -1:
    if not (is_signed(data, 8) or is_signed(data, 4)):
        raise refusal(op, "dtype", wrong_integers("x", data.descr, "int32 or int64"))
    return 0


cdef int check_lod_given(str op, tuple lod, kind=None) except -1:
    if not lod:
        detail = "x has no LoD: pass LoDTensor(data, [offsets]), or use LoDTensor.from_sequences"
        raise refusal(op, "lod_given", detail, kind or InvalidArgumentError)
    return 0


cdef int64_t last_offset(str op, tuple lod, Py_ssize_t level) except -1:
    """Checks that the level rises from 0."""
    cdef Buffer entries = items_of(lod[level])
    cdef const int64_t* offsets = <int64_t*>cut(entries, 0, entries.length)
    cdef Py_ssize_t i = 1
    if entries.length == 0:
        fault = " is empty, but must start at 0"
    elif offsets[0] != 0:
        fault = f" starts at {offsets[0]}, but must start at 0"
    else:
        while i < entries.length and offsets[i] >= offsets[i - 1]:
            i += 1
        if i == entries.length:
            return offsets[i - 1]
        fault = f"[{i}] is {offsets[i]}, but cannot be below the {offsets[i - 1]} before it"
    raise refusal(op, "offsets_valid", f"lod[{level}]{fault}")


cdef int check_rows(str op, cnp.ndarray data, int64_t rows, Py_ssize_t level) except -1:
    """`rows` is where that level ends."""
    if data.ndim and data.shape[0] != rows:
        detail = f"x has {data.shape[0]} rows, but lod[{level}] ends at {rows}"
        raise refusal(op, "rows_match_lod", detail)
    return 0


cdef Py_ssize_t first_of_part(Buffer offsets, int part, int parts) noexcept nogil:
    """The sequence at which a part starts, if each row and each sequence costs the same."""
    cdef const int64_t* at = <int64_t*>cut(offsets, 0, offsets.length)
    cdef Py_ssize_t low = 0, high = offsets.length - 1, middle
    if part == 0 or part == parts:
        return high if part else 0
    cdef Py_ssize_t cost = share(at[high] + high, part, parts)
    while low < high:
        middle = low + (high - low) // 2
        if at[middle] + middle < cost:
            low = middle + 1
        else:
            high = middle
    return low


cdef int copy_padded(
    cnp.ndarray padded, cnp.ndarray rows, cnp.ndarray offsets, cnp.ndarray pad
) except -1:
    """Fills `padded` from `rows` and `pad`, or if `pad` is None, `rows` from `padded`.

    padded: [sequences, steps, ...]. No sequence is longer than `steps`.
    rows: [rows, ...], the sequences end to end.
    offsets: [sequences + 1] int64, which rise from 0 to the number of rows.
    pad: one item, or one row.
    All are packed, and the target is not empty.
    """
    cdef PadJob job
    job.padded, job.rows, job.offsets = bytes_of(padded), bytes_of(rows), items_of(offsets)
    job.padded_size = job.padded.length // padded.shape[0]
    job.row_size = job.padded_size // padded.shape[1]
    job.pattern = Buffer(NULL, 0, 1) if pad is None else bytes_of(pad)
    cdef Py_ssize_t size = job.pattern.length, done
    if 0 < size < PATTERN:
        size = min(PATTERN - PATTERN % size, job.padded_size)
        _scratch = new_scratch(size // 8 + 1)
        done, job.pattern = job.pattern.length, Buffer(words_of(_scratch).data, size, 1)
        memcpy(cut(job.pattern, 0, done), pad.data, done)
        while done < size:
            memcpy(job.pattern.data + done, job.pattern.data, min(done, size - done))
            done *= 2
    cdef Py_ssize_t work = job.rows.length + nbytes_of(rows if pad is None else padded)
    job.locality = locality_of(work, is_reused(rows if pad is None else padded))
    run(copy_part_for(has_avx2()), &job, parts_for(work, padded.shape[0]), work)
    return 0


cdef void copy_part "copy_part"(void* shared, int part, int parts) noexcept nogil:
    cdef PadJob job = (<PadJob*>shared)[0]
    cdef bint pads = job.pattern.length > 0
    cdef Py_ssize_t count = job.offsets.length - 1, sequence, size, piece
    cdef Py_ssize_t first = share(count, part, parts), stop = share(count, part + 1, parts)
    if not pads:  # the cost is then that of the rows
        first = first_of_part(job.offsets, part, parts)
        stop = first_of_part(job.offsets, part + 1, parts)
    cdef const int64_t* bounds
    cdef char* padded
    cdef char* rows
    for sequence in range(first, stop):
        bounds = <int64_t*>cut(job.offsets, sequence, 2)
        size = (bounds[1] - bounds[0]) * job.row_size
        padded = cut(job.padded, sequence * job.padded_size, max(size, job.padded_size))
        rows = cut(job.rows, bounds[0] * job.row_size, size)
        copy(padded if pads else rows, rows if pads else padded, size, job.locality)
        while pads and size < job.padded_size:
            piece = min(job.pattern.length, job.padded_size - size)
            copy(padded + size, job.pattern.data, piece, job.locality)
            size += piece
