"""The strided copy: any number of copies between views of arrays, as one job for the threads.

It moves bytes, so it serves every dtype. A job's copies happen in no fixed order, so their targets
may overlap neither each other nor a source.
"""

cimport numpy as cnp
from libc.stdint cimport intptr_t
from libc.string cimport memset

from oarlock._core.blocks cimport is_reused
from oarlock._core.memory cimport (
    AHEAD,
    BLOCK,
    CACHED,
    OARLOCK_CHECKED,
    SHARED,
    Buffer,
    Locality,
    Py_FatalError,
    any_uint32,
    any_uint64,
    bytes_of,
    cut,
    new_scratch,
    words_of,
)
from oarlock._core.results cimport new_array
from oarlock._core.tensors cimport (
    MAX_RANK,
    broadcast_strides,
    dtype_of,
    is_native_scalar,
    nbytes_of,
    size_of,
)
from oarlock._core.threads cimport Loop, Task, has_avx2, locality_of, parts_for, run, share
from oarlock._engines.axes cimport Axis, Odometer, Offsets, add_axis, advance, seek
from oarlock._engines.columns cimport is_interleaved, move_columns
from oarlock._engines.planes cimport copy_plane, is_transposed, plan_plane_weave, weave_plane
from oarlock._engines.runs cimport copy, copy_scattered, is_plain, is_scattered
from oarlock._engines.transposes cimport has_tiles
from oarlock._engines.weaves cimport (
    MOST_LOADS,
    VECTOR,
    Pattern,
    Weave,
    add_run,
    plan_weave,
    weave_rows,
)


cdef extern from *:
    "VECTORISED_LOOP(copy_slice) VECTORISED(copy_row_by_row) VECTORISED(interleave)"
    Loop copy_slice_for(bint avx2) nogil
    Task copy_row_by_row_for(bint avx2)
    Task interleave_for(bint avx2)

cnp.import_array()

cdef enum:
    MAX_AXES = MAX_RANK + 3  # with the run, and two more so that every copy has a plane
    TINY_COPY = 256  # bytes that take less time to copy than to schedule, in up to FEW runs
    FEW = 16
    THICK_ROW = 8192  # bytes a row, on average, from which copies are best made one after another
    FETCHED_TILES = 8 << 20  # bytes of work below which prefetches slow a transposition down
    LEAST_WOVEN = 2048  # bytes that pay for the planning of a weave

cdef struct Slice:  # of a copy, along one of its axes
    const Copy* copy
    int axis
    Py_ssize_t first
    Py_ssize_t stop
    Locality locality
    const void* weave


cdef bytes start_job(CopyJob* job, Py_ssize_t copies, int rank):
    """Makes room for copies of up to `rank` axes. Keep what it returns until the job has run."""
    scratch = new_scratch(copies * (sizeof(Copy) + (rank + 1) * sizeof(Axis)) // 8)
    cdef Copy* room = <Copy*>words_of(scratch).data
    # Many small copies can add up to a job for several threads, but a few cannot.
    cdef Py_ssize_t tiny = 4 * TINY_COPY if copies <= FEW else TINY_COPY
    job[0] = CopyJob(room, 0, <Axis*>(room + copies), tiny, 0, 0, 0, NULL, CACHED, NULL)
    return scratch


cdef void add_copy(
    CopyJob* job, View target, View source, int rank, const cnp.npy_intp* shape
) noexcept:
    """Plans one copy of a job, or makes it at once if it is tiny.

    target, source: views of one dtype, with `rank` strides each, which stay within their arrays.
    shape: the `rank` sizes of what is copied. One may be 0.
    """
    cdef Py_ssize_t itemsize = cnp.PyArray_ITEMSIZE(<cnp.ndarray>source.array)
    cdef Py_ssize_t written = itemsize, read = itemsize
    cdef Axis* axes = job.free_axes
    cdef Axis axis
    cdef int last = 0, dim
    axes[0] = Axis(itemsize, 1, 1)
    for dim in range(rank - 1, -1, -1):
        if shape[dim] == 1:
            continue
        axis = Axis(shape[dim], target.strides[dim], source.strides[dim])
        written *= axis.size
        read *= axis.size if axis.source_stride else 1
        last = add_axis(axes, last + 1, axis) - 1
    if written == 0:
        return
    if OARLOCK_CHECKED:
        check_view(target, rank, shape)
        check_view(source, rank, shape)
    if written <= job.tiny and (last == 0 or last == 1 and axes[1].size <= FEW):
        copy_at_once(address_of(target), address_of(source), axes, last)
        return
    if last > 2:
        bring_densest_inward(axes, last)
    job.copies[job.count] = Copy(address_of(target), address_of(source), written, axes, last + 1)
    job.rows = axes[last].size if last and (job.count == 0 or job.rows == axes[last].size) else 0
    job.count += 1
    job.free_axes += last + 1
    job.written += written
    job.read += read
    job.target = target.array


cdef void run_job(CopyJob* job, bint into_out) noexcept:
    """`into_out` says that the target is the caller's own memory, which may then be streamed."""
    cdef Py_ssize_t work = job.written + job.read
    if job.count == 0:
        return
    cdef int parts = parts_for(work, job.written)
    cdef Task task = copy_in_turn
    cdef const Copy* first = &job.copies[0]
    cdef bint may_weave = job.written >= LEAST_WOVEN and has_avx2() and first.rank > 1
    cdef Weave weave
    cdef Axis outer = first.axes[2] if first.rank > 2 else Axis(1, 0, 0)
    cdef bint is_tiled = first.rank > 2 and has_tiles(outer, first.axes[1], first.axes[0].size)
    job.locality = locality_of(work, into_out or is_reused(<cnp.ndarray>job.target))
    if is_tiled and job.locality == SHARED and work < FETCHED_TILES:
        job.locality = CACHED
    if job.count == 1:
        if may_weave and plan_plane_weave(&weave, outer, first.axes[1], first.axes[0].size):
            job.weave = &weave
    elif job.rows >= 8 * parts and has_thin_rows(job) and not is_tiled:  # tiles need more rows
        task = copy_by_rows
        if is_interleaved(job, True) or is_interleaved(job, False):
            task = interleave_for(has_avx2())
        elif may_weave and plan_joint_weave(&weave, job):
            job.weave = &weave
        elif has_few_scattered_runs(job):
            task = copy_row_by_row_for(has_avx2())
    run(task, job, parts, work)


cdef void copy_between(
    View target, View source, int rank, const cnp.npy_intp* shape, bint into_out
) noexcept:
    """A job of one copy, with the arguments of `add_copy` and `run_job`. It needs no scratch.

    Axes of size 1 do not count towards MAX_RANK.
    """
    cdef Copy only
    cdef Axis[MAX_AXES] axes
    cdef CopyJob job = CopyJob(&only, 0, &axes[0], 4 * TINY_COPY, 0, 0, 0, NULL, CACHED, NULL)
    add_copy(&job, target, source, rank, shape)
    run_job(&job, into_out)


cdef void copy_view(cnp.ndarray result, View source, bint into_out) noexcept:
    """A job of one copy, which fills `result`. `source` has a stride for each of its axes."""
    copy_between(view_of(result, 0), source, result.ndim, result.shape, into_out)


cdef cnp.ndarray broadcast_into(cnp.ndarray result, cnp.ndarray x, bint into_out):
    """Fills `result` with `x`, which broadcasts to its shape, and returns it."""
    cdef cnp.npy_intp[MAX_RANK] strides
    if size_of(result):
        # Gathering scattered items once is cheaper than gathering them for every repeat.
        x = packed(x) if size_of(x) < size_of(result) else native(x)
        broadcast_strides(x, result.ndim, strides)
        copy_view(result, restrided(x, 0, strides), into_out)
    return result


cdef int copy_pieces(
    cnp.ndarray whole, tuple pieces, int axis, bint joining, bint into_out
) except -1:
    """Copies pieces, one after another along an axis, into `whole` or out of it.

    whole: OUT if `joining`, and else IN. It is in native byte order, as the pieces are.
    pieces: ndarrays of its dtype and of its shape off `axis`, whose sizes on `axis` add up to its
        own. An int in place of one is a length to pass over.
    axis: counted from the left.
    into_out: as for `run_job`.
    """
    if size_of(whole) == 0:  # its strides mean nothing
        return 0
    if nbytes_of(whole) <= 4 * TINY_COPY and copy_end_to_end(whole, pieces, axis, joining):
        return 0
    cdef CopyJob job
    cdef cnp.ndarray piece
    cdef View place = view_of(whole, 0), target, source
    _scratch = start_job(&job, len(pieces), whole.ndim)
    for entry in pieces:
        if type(entry) is int:
            place.offset += <Py_ssize_t>entry * whole.strides[axis]
            continue
        piece = <cnp.ndarray>entry
        target, source = place, view_of(piece, 0)
        if not joining:
            target, source = source, target
        add_copy(&job, target, source, piece.ndim, piece.shape)
        place.offset += piece.shape[axis] * whole.strides[axis]
    run_job(&job, into_out)
    return 0


cdef bint copy_end_to_end(cnp.ndarray whole, tuple pieces, int axis, bint joining) noexcept:
    """`copy_pieces` without a job, as for shapes. False at a piece that is not one run."""
    cdef Buffer items, places = bytes_of(whole)
    cdef Py_ssize_t at = 0
    if not cnp.PyArray_IS_C_CONTIGUOUS(whole) or cnp.PyArray_MultiplyList(whole.shape, axis) > 1:
        return False
    for piece in pieces:
        if type(piece) is int or not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>piece):
            return False
        items = bytes_of(<cnp.ndarray>piece)
        if joining:
            copy(cut(places, at, items.length), items.data, items.length, CACHED)
        else:
            copy(items.data, cut(places, at, items.length), items.length, CACHED)
        at += items.length
    return True


cdef cnp.ndarray native(cnp.ndarray tensor):
    """The tensor in native byte order: itself, or else a copy, which NumPy swaps."""
    if is_native_scalar(tensor) or dtype_of(tensor) == tensor.descr:
        return tensor
    cdef cnp.ndarray swapped = new_array(tensor.ndim, tensor.shape, dtype_of(tensor))
    if cnp.PyArray_TYPE(swapped) == cnp.NPY_VOID:  # NumPy does not write the gaps between fields
        memset(swapped.data, 0, nbytes_of(swapped))
    cnp.PyArray_CopyInto(swapped, tensor)
    return swapped


cdef cnp.ndarray packed(cnp.ndarray tensor):
    """The tensor in C order and native byte order: itself, or else a copy."""
    if not is_native_scalar(tensor):
        tensor = native(tensor)
    if cnp.PyArray_IS_C_CONTIGUOUS(tensor):
        return tensor
    cdef cnp.ndarray result = new_array(tensor.ndim, tensor.shape, tensor.descr)
    copy_view(result, view_of(tensor, 0), False)
    return result


cdef cnp.ndarray stage_for(cnp.ndarray result, cnp.ndarray source):
    """Where to put a selection of the source's items: `result`, unless their bytes need swapping.

    `unstage` then swaps the selection, where `native` would swap the whole source.
    """
    if is_native_scalar(source) or source.descr == result.descr:
        return result
    return new_array(result.ndim, result.shape, source.descr)


cdef int unstage(cnp.ndarray result, cnp.ndarray stage) except -1:
    if stage is not result:
        stage = native(stage)
        copy_view(result, view_of(stage, 0), False)
    return 0


cdef inline char* address_of(View view) noexcept:
    return cnp.PyArray_BYTES(<cnp.ndarray>view.array) + view.offset


cdef inline void copy_at_once(
    char* target, const char* source, const Axis* axes, int last
) noexcept:
    copy(target, source, axes[0].size, CACHED)
    for _ in range(1, axes[1].size if last else 1):
        target, source = target + axes[1].target_stride, source + axes[1].source_stride
        copy(target, source, axes[0].size, CACHED)


cdef void bring_densest_inward(Axis* axes, int last) noexcept:
    """In a transposition, puts the axis along which the source is densest into the plane."""
    cdef int densest = 1, axis
    for axis in range(2, last + 1):
        if is_transposed(axes[axis], axes[densest], axes[0].size):
            densest = axis
    for axis in range(densest, 2, -1):
        axes[axis], axes[axis - 1] = axes[axis - 1], axes[axis]


cdef bint plan_joint_weave(Weave* weave, const CopyJob* job) noexcept:
    """For copies of one run a row, which follow each other in the target and fill its rows."""
    cdef Py_ssize_t row_size = job.written // job.rows, i
    cdef const Copy* each
    cdef Pattern pattern
    if row_size > VECTOR:
        return False
    pattern.size = 0
    for i in range(job.count):
        each = &job.copies[i]
        if each.rank != 2 or each.axes[1].target_stride != row_size:
            return False
        if each.target != job.copies[0].target + pattern.size:
            return False
        add_run(&pattern, <intptr_t>each.source, each.axes[1].source_stride, each.axes[0].size)
    return plan_weave(weave, &pattern, MOST_LOADS)


cdef void check_view(View view, int rank, const cnp.npy_intp* shape) noexcept:
    """For the checked build: the view's items lie between the array's lowest and its highest."""
    cdef cnp.ndarray array = <cnp.ndarray>view.array
    cdef Py_ssize_t below = view.offset, above = view.offset, span
    cdef int dim
    for dim in range(rank):
        span = (shape[dim] - 1) * view.strides[dim]
        below, above = below + min(span, 0), above + max(span, 0)
    for dim in range(array.ndim):
        span = (array.shape[dim] - 1) * array.strides[dim]
        below, above = below - min(span, 0), above - max(span, 0)
    if below < 0 or above > 0 or size_of(array) == 0:
        Py_FatalError("a copy left its array")


cdef void copy_in_turn(void* shared, int part, int parts) noexcept nogil:
    """The threads divide the job's bytes, as if its copies lay end to end."""
    cdef const CopyJob* job = <CopyJob*>shared
    cdef Py_ssize_t start = share(job.written, part, parts), i
    cdef Py_ssize_t stop = share(job.written, part + 1, parts)
    cdef Loop loop = copy_slice_for(has_avx2())
    cdef const Copy* each
    cdef Slice piece
    for i in range(job.count):
        each = &job.copies[i]
        if start <= 0 and each.size <= stop:
            piece = Slice(each, 0, 0, each.axes[0].size, job.locality, job.weave)
            loop(&piece)
        elif start < each.size and 0 < stop:
            piece = slice_between(each, max(start, 0), min(stop, each.size), parts, job)
            if piece.first < piece.stop:
                loop(&piece)
        start, stop = start - each.size, stop - each.size


cdef Slice slice_between(
    const Copy* whole, Py_ssize_t start, Py_ssize_t stop, int parts, const CopyJob* job
) noexcept nogil:
    """A thread's share of a copy: along the outermost axis that divides well, or the longest."""
    cdef int axis = whole.rank - 1, inner
    for inner in range(whole.rank - 2, -1, -1):
        if whole.axes[axis].size < min(4 * parts, whole.axes[inner].size):
            axis = inner
    cdef Py_ssize_t step = whole.size // whole.axes[axis].size
    return Slice(whole, axis, start // step, stop // step, job.locality, job.weave)


cdef void copy_by_rows(void* shared, int part, int parts) noexcept nogil:
    """Thin copies share cache lines, so all of them visit a block of rows before it is left."""
    cdef const CopyJob* job = <CopyJob*>shared
    cdef Py_ssize_t row = share(job.rows, part, parts), stop = share(job.rows, part + 1, parts), i
    cdef Py_ssize_t row_size = job.written // job.rows
    cdef Py_ssize_t block_rows = max(BLOCK // row_size, 16 if row_size < 1024 * job.count else 1)
    cdef Loop loop = copy_slice_for(has_avx2())
    cdef Slice piece
    if job.weave:
        first = job.copies[0].target + row * row_size
        row += weave_rows(<Weave*>job.weave, first, 0, row, stop - row)
    while row < stop:
        piece = Slice(NULL, 0, row, min(row + block_rows, stop), job.locality, NULL)
        for i in range(job.count):
            piece.copy, piece.axis = &job.copies[i], job.copies[i].rank - 1
            loop(&piece)
        row = piece.stop


cdef inline bint has_thin_rows(const CopyJob* job) noexcept:
    return job.written // job.rows // job.count < THICK_ROW


cdef bint has_few_scattered_runs(const CopyJob* job) noexcept:
    cdef Py_ssize_t i
    for i in range(job.count):
        if job.copies[i].rank != 2 or not is_scattered(job.copies[i].axes[0].size, job.locality):
            return False
    return job.count <= FEW


cdef void copy_row_by_row "copy_row_by_row"(void* shared, int part, int parts) noexcept nogil:
    """One run of each copy in turn, so that the side which they share is walked in order."""
    cdef const CopyJob* job = <CopyJob*>shared
    cdef Py_ssize_t ahead = AHEAD // (job.written // job.rows) + 1, row, size, step, i
    cdef bint is_foreseen = is_plain(job.locality)
    cdef const Copy* each
    for row in range(share(job.rows, part, parts), share(job.rows, part + 1, parts)):
        for i in range(job.count):
            each = &job.copies[i]
            size, step = each.axes[0].size, each.axes[1].source_stride
            target = each.target + row * each.axes[1].target_stride
            source = each.source + row * step
            if is_foreseen:
                copy(target, source, size, job.locality)
            else:
                copy_scattered(target, source, size, ahead * step, job.locality)


cdef void copy_slice "copy_slice"(void* given) noexcept nogil:
    """Copies a plane at each position along the outer axes."""
    cdef const Slice* piece = <Slice*>given
    cdef int rank = piece.copy.rank, axis
    cdef Axis[MAX_AXES] axes
    cdef Py_ssize_t[MAX_AXES] index
    axes[1] = axes[2] = Axis(1, 0, 0)
    for axis in range(rank):
        axes[axis] = piece.copy.axes[axis]
        if axis == piece.axis:
            axes[axis].size = piece.stop - piece.first
    cdef Offsets at = Offsets(0, 0)
    cdef Odometer planes = Odometer(&axes[0], &index[0], 3, rank, 1)
    cdef Axis* divided = &axes[piece.axis]
    cdef char* first_target = piece.copy.target + piece.first * divided.target_stride
    cdef const char* first_source = piece.copy.source + piece.first * divided.source_stride
    seek(planes, 0, &at)
    while True:
        target, source = first_target + at.target, first_source + at.source
        if piece.weave:
            weave_plane(<Weave*>piece.weave, target, source, axes[2], axes[1], axes[0].size)
        else:
            copy_plane(target, source, axes[2], axes[1], axes[0].size, piece.locality)
        if not advance(planes, &at):
            return


cdef void interleave "interleave"(void* shared, int part, int parts) noexcept nogil:
    cdef const CopyJob* job = <CopyJob*>shared
    cdef Py_ssize_t first = share(job.rows, part, parts), stop = share(job.rows, part + 1, parts)
    if job.copies[0].axes[0].size == 4:
        move_columns(<any_uint32*>NULL, job, first, stop)
    else:
        move_columns(<any_uint64*>NULL, job, first, stop)
