"""gather_tree, walked step by step over all beams, so that memory is read in order."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._call cimport as_indices, dtype_of, is_signed, new_result, packed, shape_of
from oarlock._memory cimport (
    AHEAD,
    Buffer,
    any_int32,
    any_int64,
    cut,
    fill,
    items_of,
    nbytes_of,
    new_scratch,
    prefetch,
    read_once,
    size_of,
    word_of,
    words_of,
)
from oarlock._threads cimport Task, has_avx2, is_far, parts_for, run, share

from oarlock._errors import refusal


cdef extern from *:
    "VECTORISED(walk)"
    Task walk_for(bint avx2)

cnp.import_array()

cdef str OP = "gather_tree"

ctypedef fused id_t:
    any_int32
    any_int64

cdef enum:
    GAP = 16  # cursors between those of two threads, to keep them off each other's cache lines

cdef struct Job:
    Buffer ids
    Buffer parents
    Buffer out
    Buffer cursors  # for each beam, the column that its path has reached
    Py_ssize_t steps
    Py_ssize_t batches
    Py_ssize_t width
    bint far
    bint failed


def gather_tree(ids, parents, *, out=None):
    """Follow each beam of the last step back through `parents`, collecting the ids on its path.

    Both inputs are [steps, batch, width], int32 or int64. Only parents that a beam follows are
    checked.

    >>> gather_tree([[[1, 2]], [[3, 4]], [[5, 6]]], [[[0, 0]], [[1, 0]], [[1, 1]]]).tolist()
    [[[1, 1]], [[4, 4]], [[5, 6]]]
    """
    cdef cnp.ndarray all_ids = None if ids is None else as_indices(OP, "ids", ids)
    cdef cnp.ndarray all_parents = None if parents is None else as_indices(OP, "parents", parents)
    check(all_ids, all_parents)

    cdef Job job
    job.steps, job.batches, job.width = all_ids.shape[0], all_ids.shape[1], all_ids.shape[2]
    result = new_result(OP, 3, all_ids.shape, dtype_of(all_ids), out, (all_ids, all_parents))
    all_ids, all_parents = packed(all_ids), packed(all_parents)
    cdef Py_ssize_t work = 3 * nbytes_of(all_ids)
    cdef int parts = parts_for(work, job.batches)
    cursors = new_scratch(job.batches * job.width + (parts - 1) * GAP)
    job.ids, job.parents, job.out = items_of(all_ids), items_of(all_parents), items_of(result)
    job.cursors, job.far, job.failed = words_of(cursors), is_far(8 * work), False
    run(walk_for(has_avx2()), &job, parts, work)
    if job.failed:
        raise first_bad_parent(&job)
    return result


cdef int check(cnp.ndarray ids, cnp.ndarray parents) except -1:
    check_not_null("ids", ids)
    check_not_null("parents", parents)
    if ids.ndim != 3 or parents.ndim != 3:
        raise refusal(
            OP,
            "rank_three",
            f"ids has shape {shape_of(ids)} and parents {shape_of(parents)}, "
            "but both must be [steps, batch, width]",
        )
    if not (is_signed(ids, 8) or is_signed(ids, 4)):
        raise refusal(OP, "dtype", f"ids is {ids.descr}, but must be int32 or int64")
    if not cnp.PyArray_SAMESHAPE(ids, parents):
        raise refusal(
            OP, "same_shape", f"parents has shape {shape_of(parents)}, but ids has {shape_of(ids)}"
        )
    if not is_signed(parents, cnp.PyArray_ITEMSIZE(ids)):
        raise refusal(OP, "same_dtype", f"parents is {parents.descr}, but ids is {ids.descr}")
    return 0


cdef int check_not_null(str name, cnp.ndarray tensor) except -1:
    if tensor is None:
        raise refusal(OP, f"{name}_not_null", f"{name} is None")
    if size_of(tensor) == 0:
        raise refusal(OP, f"{name}_not_null", f"{name} is empty, of shape {shape_of(tensor)}")
    return 0


cdef first_bad_parent(Job* job):
    """Walks again beam by beam, the order that decides which bad parent is reported."""
    cdef Py_ssize_t batch, beam, step
    cdef int64_t column, parent
    cdef char* item
    for batch in range(job.batches):
        for beam in range(job.width):
            column = beam
            for step in range(job.steps - 1, 0, -1):
                item = cut(job.parents, (step * job.batches + batch) * job.width + column, 1)
                if job.parents.itemsize == 4:
                    parent = read_once(<any_int32*>item)
                else:
                    parent = read_once(<any_int64*>item)
                if not 0 <= parent < job.width:
                    return refusal(
                        OP,
                        "parent_not_negative" if parent < 0 else "parent_below_width",
                        f"parents[{step}, {batch}, {column}] is {parent}, but beam {beam} follows "
                        f"it, so it must be from 0 to {job.width - 1}",
                    )
                column = parent
    return refusal(OP, "parent_below_width", "parents changed during the call")


cdef void walk "walk"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.batches, part, parts) * job.width
    cdef Py_ssize_t count = share(job.batches, part + 1, parts) * job.width - first
    cdef int64_t* cursors = <int64_t*>cut(job.cursors, first + part * GAP, count)
    cdef bint in_range
    if job.ids.itemsize == 4:
        in_range = walk_columns(<any_int32*>NULL, job, cursors, first, count)
    else:
        in_range = walk_columns(<any_int64*>NULL, job, cursors, first, count)
    if not in_range:
        job.failed = True


cdef inline bint walk_columns(
    id_t* out, Job* job, int64_t* cursors, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """Walks `count` columns, which are whole batches. `out` comes in only to give the type."""
    cdef Py_ssize_t width = job.width, row_length = job.batches * width, step, row, column
    # What comes soon is further along a long row, and some steps back from a short one.
    cdef Py_ssize_t size = sizeof(id_t), ahead = AHEAD
    if not job.far:
        ahead = 0
    elif count * size < 8 * AHEAD:
        ahead = -(1 + <int>AHEAD // <int>(count * size)) * row_length * size
    cdef const id_t* ids
    cdef const id_t* parents
    cdef bint merged = False
    for column in range(count):
        cursors[column] = column
    for step in range(job.steps - 1, -1, -1):
        row = step * row_length + first
        ids = <id_t*>cut(job.ids, row, count)
        parents = <id_t*>cut(job.parents, row, count)
        out = <id_t*>cut(job.out, row, count)
        if step == 0:
            last_step(out, ids, cursors, count, width, merged)
        elif merged:
            if not step_trunks(out, ids, parents, cursors, count, width, ahead):
                return False
        else:
            if not step_beams(out, ids, parents, cursors, count, width, ahead):
                return False
            merged = step % 4 == 0 and have_merged(cursors, count, width)
    return True


cdef inline void prefetch_batch(
    id_t* out, const id_t* ids, const id_t* parents, Py_ssize_t width, Py_ssize_t ahead
) noexcept nogil:
    if not ahead:
        return
    prefetch(ids, ahead)
    prefetch(parents, ahead)
    prefetch(out, ahead)
    if width * sizeof(id_t) > 64:
        prefetch(ids, ahead + 64)
        prefetch(parents, ahead + 64)
        prefetch(out, ahead + 64)


cdef inline bint step_beams(
    id_t* out,
    const id_t* ids,
    const id_t* parents,
    int64_t* cursors,
    Py_ssize_t count,
    Py_ssize_t width,
    Py_ssize_t ahead,
) noexcept nogil:
    cdef Py_ssize_t start = 0, column
    cdef int64_t at, parent
    while start < count:
        prefetch_batch(out + start, ids + start, parents + start, width, ahead)
        for column in range(start, start + width):
            at = cursors[column]
            out[column] = ids[at]
            parent = read_once(&parents[at])
            if <uint64_t>parent >= <uint64_t>width:
                return False
            cursors[column] = start + parent
        start += width
    return True


cdef inline void last_step(
    id_t* out, const id_t* ids, int64_t* cursors, Py_ssize_t count, Py_ssize_t width, bint merged
) noexcept nogil:
    """Step 0, whose parents are not followed."""
    cdef Py_ssize_t start = 0, column
    while start < count:
        for column in range(start, start + width):
            out[column] = ids[cursors[start if merged else column]]
        start += width


cdef inline bint have_merged(int64_t* cursors, Py_ssize_t count, Py_ssize_t width) noexcept nogil:
    """Whether each batch's beams share one path from here back, as they soon do in a search."""
    cdef Py_ssize_t start = 0, column
    while start < count:
        for column in range(start + 1, start + width):
            if cursors[column] != cursors[start]:
                return False
        start += width
    return True


cdef inline bint step_trunks(
    id_t* out,
    const id_t* ids,
    const id_t* parents,
    int64_t* cursors,
    Py_ssize_t count,
    Py_ssize_t width,
    Py_ssize_t ahead,
) noexcept nogil:
    """One step of merged beams: only the first cursor of each batch is kept up."""
    cdef Py_ssize_t start = 0
    cdef int64_t at, parent
    while start < count:
        at = cursors[start]
        parent = read_once(&parents[at])
        prefetch_batch(out + start, ids + start, parents + start, width, ahead)
        fill(<char*>(out + start), word_of(ids[at], sizeof(id_t)), width * sizeof(id_t))
        if <uint64_t>parent >= <uint64_t>width:
            return False
        cursors[start] = start + parent
        start += width
    return True
