"""Follows beams back through their parents, step by step over all batches, to read memory in order.

Followed back, the beams of a search soon merge. So each batch is filled from the path of its first
beam, the trunk, and its other beams are followed only until all have met that.

With lengths and an end token, each batch joins the walk at its own last step. A pass forwards
blanks what follows an end token, and visits only the steps where that can be.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.memory cimport (
    AHEAD,
    Buffer,
    any_int32,
    any_int64,
    cut,
    items_of,
    new_scratch,
    prefetch,
    read_once,
    words_of,
    write_shared,
)
from oarlock._core.tensors cimport nbytes_of, size_of
from oarlock._core.threads cimport WITH_AVX512, Task, exceeds_cache, parts_for, run, share, vectors
from oarlock._engines.runs cimport fill, word_of
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal


cdef extern from "beams.h" nogil:
    bint step_lanes(char*, const char*, const char*, char*, const char*, long, long, long, long)

cdef extern from * nogil:
    "VECTORISED(walk) ONLY_WIDE(walk_lanes)"
    Task walk_for(bint avx2)
    void walk_lanes_avx512(void* job, int part, int parts) noexcept

cnp.import_array()

ctypedef fused id_t:
    any_int32
    any_int64

cdef enum:
    GAP = 16  # words between the paths of two threads, to keep them off each other's cache lines
    VECTOR = 64  # bytes

cdef struct Paths:  # of one thread's batches
    Py_ssize_t batches
    int64_t* trunks  # for each batch, the beam that its trunk has reached
    int64_t* beams  # for each column of a row, the column that its path has reached
    int64_t* open_batches  # those whose beams have not all merged
    Py_ssize_t open_count
    const int64_t* lengths  # for each batch; NULL without an end token
    int64_t* first_ends  # for each batch, the earliest step at which a path holds the end token
    int64_t end_token
    Py_ssize_t step
    bint out_of_range  # a parent of the last step taken is out of range

cdef struct Job:
    Buffer ids
    Buffer parents
    Buffer out
    Buffer paths
    Buffer lengths  # empty without an end token
    int64_t end_token
    Py_ssize_t steps
    Py_ssize_t batches
    Py_ssize_t width
    bint uncached
    int64_t* failed  # outside the job, which the threads copy


cdef int follow_beams(
    str op,
    cnp.ndarray result,
    cnp.ndarray ids,
    cnp.ndarray parents,
    cnp.ndarray lengths,
    int64_t end_token,
) except -1:
    """Writes the ids on the path of each beam, or raises the refusal of a bad parent.

    op: the operator whose rules a refusal names.
    result: OUT, [steps, batch, width], C-contiguous.
    ids, parents: of that shape and dtype, which is int32 or int64, in any layout.
    lengths: None, or [batch] int64 that nothing else holds, with no negative entry.
    end_token: read only with `lengths`. It fits the dtype.
    """
    if size_of(result) == 0:
        return 0
    cdef Job job
    cdef int64_t failed = False
    job.steps, job.batches, job.width = ids.shape[0], ids.shape[1], ids.shape[2]
    ids, parents = packed(ids), packed(parents)
    cdef Py_ssize_t work = 3 * nbytes_of(ids)
    cdef int parts = parts_for(work, job.batches)
    paths = new_scratch(job.batches * (job.width + 3) + parts * GAP)
    job.ids, job.parents, job.out = items_of(ids), items_of(parents), items_of(result)
    job.lengths = Buffer(NULL, 0, 8) if lengths is None else items_of(lengths)
    job.paths, job.end_token, job.failed = words_of(paths), end_token, &failed
    job.uncached = exceeds_cache(8 * work)  # the CPU cannot predict a backward walk
    cdef bint fits_lanes = 2 * job.width * job.ids.itemsize <= VECTOR and not exceeds_cache(work)
    if fits_lanes and lengths is None and vectors() == WITH_AVX512:
        run(walk_lanes_avx512, &job, parts, work)
    else:
        run(walk_for(vectors()), &job, parts, work)
    if failed:
        raise first_bad_parent(op, &job)
    return 0


cdef first_bad_parent(str op, Job* job):
    """Walks again beam by beam, the order that decides which bad parent is reported."""
    cdef Py_ssize_t steps = job.steps, batch, beam, step
    cdef int64_t column, parent
    cdef char* item
    rule = "parent_in_range" if job.lengths.length else "parent_below_width"
    for batch in range(job.batches):
        if job.lengths.length:
            steps = min((<int64_t*>cut(job.lengths, batch, 1))[0], job.steps)
        for beam in range(job.width):
            column = beam
            for step in range(steps - 1, 0, -1):
                item = cut(job.parents, (step * job.batches + batch) * job.width + column, 1)
                if job.parents.itemsize == 4:
                    parent = read_once(<any_int32*>item)
                else:
                    parent = read_once(<any_int64*>item)
                if not 0 <= parent < job.width:
                    return refusal(
                        op,
                        "parent_not_negative" if parent < 0 and not job.lengths.length else rule,
                        f"parents[{step}, {batch}, {column}] is {parent}, but beam {beam} follows "
                        f"it, so it must be from 0 to {job.width - 1}",
                    )
                column = parent
    return refusal(op, rule, "parents changed during the call")


cdef void walk_lanes "walk_lanes"(void* shared, int part, int parts) noexcept nogil:
    """Where a vector holds two batches, following all beams costs less than following trunks."""
    cdef Job job = (<Job*>shared)[0]
    if job.ids.itemsize == 4:
        step_all_beams(<any_int32*>NULL, &job, part, parts)
    else:
        step_all_beams(<any_int64*>NULL, &job, part, parts)


cdef inline void step_all_beams(id_t* paths, Job* job, int part, int parts) noexcept nogil:
    """`paths` comes in only to give the type."""
    cdef Py_ssize_t first = share(job.batches, part, parts), width = job.width, step, row, lane
    cdef Py_ssize_t count = (share(job.batches, part + 1, parts) - first) * width
    cdef Py_ssize_t lanes = VECTOR // sizeof(id_t), span = lanes // width * width
    cdef Py_ssize_t spans = (count + span - 1) // span
    cdef id_t[VECTOR] firsts
    paths = <id_t*>cut(job.paths, first * (width + 3) + part * GAP, spans * VECTOR // 8)
    for lane in range(lanes):
        firsts[lane] = <int>lane // <int>width * width
    for lane in range(spans * lanes):
        paths[lane] = lane % lanes
    for step in range(job.steps - 1, -1, -1):
        row = (step * job.batches + first) * width
        ids, parents = cut(job.ids, row, count), cut(job.parents, row, count)
        out = cut(job.out, row, count)
        if step_lanes(
            out, ids, parents, <char*>paths, <char*>firsts, count, span, width, sizeof(id_t)
        ) and step:
            write_shared(job.failed, True)
            return


cdef void walk "walk"(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]  # a local copy, so that its fields stay in registers
    cdef Py_ssize_t first = share(job.batches, part, parts), words = job.width + 3, i
    cdef Paths paths
    paths.batches = paths.open_count = share(job.batches, part + 1, parts) - first
    paths.trunks = <int64_t*>cut(job.paths, first * words + part * GAP, paths.batches * words)
    paths.open_batches = paths.trunks + paths.batches
    paths.first_ends = paths.open_batches + paths.batches
    paths.beams = paths.first_ends + paths.batches
    paths.lengths = <int64_t*>cut(job.lengths, first, paths.batches) if job.lengths.length else NULL
    paths.end_token = job.end_token
    for i in range(paths.batches):
        paths.trunks[i], paths.open_batches[i], paths.first_ends[i] = 0, i, job.steps
    for i in range(paths.batches * job.width):
        paths.beams[i] = i
    paths.out_of_range = False
    if job.ids.itemsize == 4:
        walk_steps(<any_int32*>NULL, &job, &paths, first)
    else:
        walk_steps(<any_int64*>NULL, &job, &paths, first)
    if paths.out_of_range:
        write_shared(job.failed, True)


cdef inline void walk_steps(id_t* out, Job* job, Paths* paths, Py_ssize_t first) noexcept nogil:
    """`out` comes in only to give the type."""
    cdef Py_ssize_t width = job.width, count = paths.batches * width, size = width * sizeof(id_t)
    cdef Py_ssize_t ahead = AHEAD if job.uncached else 0, step, row
    cdef const id_t* ids
    cdef const id_t* parents
    if job.uncached and paths.batches * size < 8 * AHEAD:  # what comes soon is some steps back
        ahead = -(1 + AHEAD // (paths.batches * size)) * job.batches * size
    for step in range(job.steps - 1, -1, -1):
        if paths.out_of_range:
            return
        if paths.open_count and step % 4 == 3:
            close_merged(paths, width)
        row = (step * job.batches + first) * width
        ids = <id_t*>cut(job.ids, row, count)
        parents = <id_t*>cut(job.parents, row, count)
        out = <id_t*>cut(job.out, row, count)
        paths.step = step
        if paths.lengths:
            take_step(out, ids, parents, paths, width, ahead, True)
        else:
            take_step(out, ids, parents, paths, width, ahead, False)
    paths.out_of_range = False  # the parents of step 0 are not followed
    if paths.lengths:
        blank_ended(out, job, paths, first)


cdef inline void take_step(
    id_t* out,
    const id_t* ids,
    const id_t* parents,
    Paths* paths,
    Py_ssize_t width,
    Py_ssize_t ahead,
    bint has_end,
) noexcept nogil:
    """Each range of sizes gets a loop of its own, in which `fill` has no branches left."""
    cdef Py_ssize_t size = width * sizeof(id_t)
    if ahead:
        step_trunks(out, ids, parents, paths, width, size, ahead, has_end)
    elif 16 <= size < 32:
        step_trunks(out, ids, parents, paths, width, size, 0, has_end)
    elif 32 <= size <= 64:
        step_trunks(out, ids, parents, paths, width, size, 0, has_end)
    else:
        step_trunks(out, ids, parents, paths, width, size, 0, has_end)
    step_branches(out, ids, parents, paths, width, has_end)


cdef inline void step_trunks(
    id_t* out,
    const id_t* ids,
    const id_t* parents,
    Paths* paths,
    Py_ssize_t width,
    Py_ssize_t size,
    Py_ssize_t ahead,
    bint has_end,
) noexcept nogil:
    """Gives all beams of each batch the trunk's id."""
    cdef Py_ssize_t batch
    cdef int64_t at, token
    for batch in range(paths.batches):
        if ahead:
            prefetch(ids, ahead)
            prefetch(parents, ahead)
            prefetch(out, ahead)
            if size > 64:
                prefetch(ids, ahead + 64)
                prefetch(parents, ahead + 64)
                prefetch(out, ahead + 64)
        if has_end and paths.step >= paths.lengths[batch]:
            token = paths.end_token
        else:
            at = paths.trunks[batch]
            token, paths.trunks[batch] = ids[at], read_once(&parents[at])
            if <uint64_t>paths.trunks[batch] >= <uint64_t>width:
                paths.out_of_range = True
            if has_end and token == paths.end_token:
                paths.first_ends[batch] = paths.step
        fill(<char*>out, word_of(token, sizeof(id_t)), size)
        out, ids, parents = out + width, ids + width, parents + width


cdef inline void step_branches(
    id_t* out, const id_t* ids, const id_t* parents, Paths* paths, Py_ssize_t width, bint has_end
) noexcept nogil:
    """Gives the other beams of each open batch their own ids."""
    cdef Py_ssize_t i, batch, start, column
    cdef bint has_ended
    cdef int64_t* beams = paths.beams
    cdef int64_t at
    for i in range(paths.open_count):
        batch = paths.open_batches[i]
        if has_end and paths.step >= paths.lengths[batch]:
            continue
        start, has_ended = batch * width, False
        for column in range(start + 1, start + width):
            at = beams[column]
            out[column] = ids[at]
            has_ended |= out[column] == paths.end_token
            at = read_once(&parents[at])
            beams[column] = <uint64_t>start + <uint64_t>at
            if <uint64_t>at >= <uint64_t>width:
                paths.out_of_range = True
        if has_end and has_ended:
            paths.first_ends[batch] = paths.step


cdef inline void close_merged(Paths* paths, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t left = 0, i, batch, column, end
    for i in range(paths.open_count):
        batch = paths.open_batches[i]
        column, end = batch * width + 1, (batch + 1) * width
        while column < end and paths.beams[column] == batch * width + paths.trunks[batch]:
            column += 1
        paths.open_batches[left] = batch
        left += column < end
    paths.open_count = left


cdef inline void blank_ended(id_t* out, Job* job, Paths* paths, Py_ssize_t first) noexcept nogil:
    """Carries each end token on to its batch's last step. `out` comes in only to give the type."""
    cdef Py_ssize_t width = job.width, start = job.steps, stop = 0, count = 0, step, i, batch, beam
    cdef const id_t* before
    cdef id_t end = <id_t>paths.end_token
    for batch in range(paths.batches):  # the list of open batches is free to hold those with work
        if paths.first_ends[batch] + 1 < min(paths.lengths[batch], job.steps):
            start, stop = min(start, paths.first_ends[batch] + 1), max(stop, paths.lengths[batch])
            paths.open_batches[count] = batch
            count += 1
    for step in range(start, min(stop, job.steps)):
        for i in range(count):
            batch = paths.open_batches[i]
            if paths.first_ends[batch] < step < paths.lengths[batch]:
                out = <id_t*>cut(job.out, (step * job.batches + first + batch) * width, width)
                before = out - job.batches * width
                for beam in range(width):
                    out[beam] = end if before[beam] == end else out[beam]
