"""Writes rows into a result by index, or adds them there.

All indices are first checked and made offsets, so a refused call has written nothing. Each thread
owns a part of the result and takes the rows in their order, so their number changes no bit.
"""

cimport numpy as cnp
from libc.stdint cimport uint8_t
from libc.string cimport memset

from oarlock._core.half cimport from_bfloat, from_half, to_bfloat, to_half
from oarlock._core.memory cimport (
    CACHE_LINE,
    CACHED,
    Buffer,
    any_double,
    any_float,
    any_uint16,
    any_uint32,
    any_uint64,
    cut,
    item_t,
    items_of,
    prefetch_run,
)
from oarlock._core.results cimport new_array, new_result
from oarlock._core.tensors cimport (
    MAX_RANK,
    dtype_of,
    is_bfloat16,
    is_float,
    is_signed,
    nbytes_of,
    same_dtype,
    size_of,
)
from oarlock._core.threads cimport Task, has_avx2, parts_for, run, share
from oarlock._engines.indices cimport (
    BadIndex,
    Indices,
    Lookup,
    check_index_dtype,
    find_offsets,
    open_indices,
    why_outside,
)
from oarlock._engines.runs cimport copy
from oarlock._engines.strided cimport copy_view, native, packed, restrided, view_of

import numpy as np

from oarlock._core.errors import refusal


cdef extern from *:
    "VECTORISED(write_part)"
    Task write_part_for(bint avx2)

cnp.import_array()

cdef cnp.dtype INTP = np.dtype(np.intp), FLOAT32 = np.dtype(np.float32)

cdef enum:
    ROWS_AHEAD = 16  # by which a prefetch leads
    FETCHED = 256  # bytes of a row, after which the CPU fetches the rest by itself
    NEARBY = 512 << 10  # bytes that stay in a core's own caches
    SHARED_ROW = 1024  # bytes from which writing a row costs more than passing over it

cdef enum Kind:
    MOVED
    FLOAT16
    BFLOAT16
    SINGLE
    DOUBLE
    INT32
    INT64

ctypedef fused summed_t:
    any_float
    any_double
    any_uint32
    any_uint64

cdef struct ReadJob:
    Indices indices
    Buffer offsets
    BadIndex* bad

cdef struct Rows:  # one thread's view of one block
    const Py_ssize_t* offsets
    Py_ssize_t count
    Py_ssize_t width  # in items, as the offsets are
    Py_ssize_t low  # it writes only the rows from this offset up to `high`
    Py_ssize_t high
    Py_ssize_t repeats  # the rows in turn that each row of the values stands for
    Py_ssize_t fetched  # the rows from which a later one is prefetched

cdef struct WriteJob:
    Buffer target  # blocks, one for each position along the axes before the indexed ones
    Buffer values
    Buffer sums  # float32, like the target, for floats of 16 bits
    Py_ssize_t blocks
    Rows rows
    Kind kind
    bint clears
    bint by_blocks  # whether the threads divide those, or else the rows of each


cdef int check_summable(str op, str name, cnp.ndarray x) except -1:
    if not (is_float(x) or is_signed(x, 4) or is_signed(x, 8) or is_bfloat16(x)):
        summable = "float16, bfloat16, float32, float64, int32 or int64"
        raise refusal(op, "dtype", f"{name} is {x.descr}, but must be {summable} to be added up")
    return 0


cdef int check_same_dtype(str op, str rule, str name, cnp.ndarray other, cnp.ndarray x) except -1:
    if not same_dtype(other, x):
        raise refusal(op, rule, f"{name} is {other.descr}, but must be {x.descr}")
    return 0


cdef Py_ssize_t items_from(cnp.ndarray x, int axis) noexcept:
    """The product of the sizes from this axis on."""
    cdef Py_ssize_t items = 1
    for later in range(axis, x.ndim):
        items *= x.shape[later]
    return items


cdef cnp.ndarray new_offsets(Py_ssize_t count):
    return new_array(1, <cnp.npy_intp*>&count, INTP)


cdef cnp.ndarray row_offsets(cnp.ndarray x, cnp.ndarray index, Lookup lookup, BadIndex* bad):
    """Where each row that `index` names would lie in a C-ordered `x`, in items. Padding is below 0.

    index: int32 or int64 in any layout. If `lookup.depth` is 0, its other axes count the rows.
    bad: OUT. Its position is -1 if all is well.
    """
    cdef ReadJob job
    cdef Py_ssize_t count = size_of(index) // lookup.depth if lookup.depth else size_of(x) > 0
    for axis in range(0 if lookup.depth else index.ndim - 1):
        count *= index.shape[axis]
    index, offsets = packed(index), new_offsets(count)
    open_indices(&job.indices, index, x, lookup, False)
    for dim in range(lookup.depth):
        job.indices.strides[dim] = items_from(x, lookup.axis + dim + 1)
    job.offsets, job.bad, bad.position = items_of(offsets), bad, -1
    run(read_all, &job, 1, nbytes_of(index))
    return offsets


cdef void read_all(void* shared, int part, int parts) noexcept nogil:
    cdef ReadJob* job = <ReadJob*>shared
    find_offsets(&job.indices, 0, job.offsets.length, <Py_ssize_t*>job.offsets.data, job.bad)


cdef cnp.ndarray checked_offsets(str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup, kind):
    """`row_offsets`, under the rules index_dtype, index_in_range and unused_index_in_range."""
    cdef BadIndex bad
    check_index_dtype(op, index)
    offsets = row_offsets(x, index, lookup, &bad)
    if bad.position < 0:
        return offsets
    rule = "index_in_range" if size_of(x) else "unused_index_in_range"
    raise refusal(op, rule, why_outside(x, index, lookup, bad), kind)


cdef cnp.ndarray copy_of(str op, cnp.ndarray x, out, tuple inputs):
    result = new_result(op, x.ndim, x.shape, dtype_of(x), out, inputs)
    if nbytes_of(result):
        x = native(x)
        copy_view(result, view_of(x, 0), out is not None)
    return result


cdef cnp.ndarray zeros_like(str op, cnp.ndarray x, out, tuple inputs):
    cdef cnp.npy_intp[MAX_RANK] strides
    cdef cnp.ndarray result = new_result(op, x.ndim, x.shape, dtype_of(x), out, inputs), zero
    if nbytes_of(result):
        zero = new_array(0, NULL, result.descr)
        memset(zero.data, 0, nbytes_of(zero))
        memset(strides, 0, x.ndim * sizeof(cnp.npy_intp))
        copy_view(result, restrided(zero, 0, strides), out is not None)
    return result


cdef int write_rows(
    cnp.ndarray result,
    int axis,
    Py_ssize_t width,
    cnp.ndarray offsets,
    cnp.ndarray values,
    Mode mode,
) except -1:
    """Takes the rows in their order. Floats of 16 bits are summed in float32, and rounded once.

    result: IN and OUT, C-contiguous and native. Its axes before `axis` count its blocks.
    width: the items of a row.
    offsets: where in a block each row starts: a multiple of `width`, or below 0 to skip it.
    values: of the result's dtype, in any layout. For each block it has a row for each offset.
    mode: for any but ASSIGN, the dtype must be one that `check_summable` takes.
    """
    if nbytes_of(result) == 0 or size_of(offsets) == 0:
        return 0
    cdef WriteJob job
    cdef Py_ssize_t block = items_from(result, axis), itemsize = cnp.PyArray_ITEMSIZE(result)
    cdef Py_ssize_t work = 3 * nbytes_of(values) + nbytes_of(offsets), items = size_of(values)
    job.kind, job.clears = MOVED if mode == ASSIGN else kind_of(result), mode == CLEAR_AND_ADD
    job.blocks = size_of(result) // block
    if job.kind >= SINGLE and job.blocks == 1 and width > 1:
        values = without_repeated_rows(values, width)
    values = packed(values)
    job.target, job.values = items_of(result), items_of(values)
    job.rows = Rows(
        <Py_ssize_t*>offsets.data, size_of(offsets), width, 0, block, items // size_of(values), 0
    )
    if block * itemsize > NEARBY:
        job.rows.fetched = job.rows.count - ROWS_AHEAD
    if job.kind in (FLOAT16, BFLOAT16):  # only the pages of rows that are named are ever touched
        sums = new_array(result.ndim, result.shape, FLOAT32)
        job.sums = items_of(sums)
    cdef Py_ssize_t shareable = block // width if width * itemsize >= SHARED_ROW else 1
    job.by_blocks = job.blocks >= min(shareable, 8)
    run(
        write_part_for(has_avx2()),
        &job,
        parts_for(work, job.blocks if job.by_blocks else shareable),
        work,
    )
    return 0


cdef cnp.ndarray without_repeated_rows(cnp.ndarray values, Py_ssize_t width):
    """The gradient of a bag's sum, broadcast to the bag's ids, need not be written out for each."""
    cdef int axis = values.ndim - 2
    if axis >= 0 and values.shape[axis + 1] == width and values.strides[axis] == 0:
        return values[..., :1, :]
    return values


cdef Kind kind_of(cnp.ndarray x) noexcept:
    if cnp.PyArray_ISSIGNED(x):
        return INT32 if is_signed(x, 4) else INT64
    if cnp.PyArray_ITEMSIZE(x) == 2:
        return FLOAT16 if is_float(x) else BFLOAT16
    return SINGLE if cnp.PyArray_ITEMSIZE(x) == 4 else DOUBLE


cdef void write_part "write_part"(void* shared, int part, int parts) noexcept nogil:
    cdef const WriteJob* job = <WriteJob*>shared
    cdef Rows rows = job.rows
    cdef Py_ssize_t size = rows.high, given = job.values.length // job.blocks
    cdef Py_ssize_t first = 0, stop = job.blocks, block
    if job.by_blocks:
        first, stop = share(job.blocks, part, parts), share(job.blocks, part + 1, parts)
    else:
        rows.low = share(size // rows.width, part, parts) * rows.width
        rows.high = share(size // rows.width, part + 1, parts) * rows.width
    for block in range(first, stop):
        target, values = cut(job.target, block * size, size), cut(job.values, block * given, given)
        if job.clears:
            clear_rows(target, rows, job.target.itemsize)
        if job.kind == MOVED:
            move_rows(target, values, rows, job.target.itemsize)
        elif job.kind == SINGLE:
            add_rows(<any_float*>target, <any_float*>values, rows)
        elif job.kind == DOUBLE:
            add_rows(<any_double*>target, <any_double*>values, rows)
        elif job.kind == INT32:
            add_rows(<any_uint32*>target, <any_uint32*>values, rows)
        elif job.kind == INT64:
            add_rows(<any_uint64*>target, <any_uint64*>values, rows)
        elif job.kind == FLOAT16:
            add_narrow_rows(target, values, cut(job.sums, block * size, size), rows, False)
        else:
            add_narrow_rows(target, values, cut(job.sums, block * size, size), rows, True)


cdef inline bint is_own(Rows rows, Py_ssize_t row) noexcept nogil:
    return rows.low <= rows.offsets[row] < rows.high


cdef inline void fetch_ahead(
    const void* target, Rows rows, Py_ssize_t row, Py_ssize_t itemsize
) noexcept nogil:
    if row < rows.fetched and is_own(rows, row + ROWS_AHEAD):
        prefetch_run(
            <const char*>target + rows.offsets[row + ROWS_AHEAD] * itemsize,
            min(rows.width * itemsize, <Py_ssize_t>FETCHED),
        )


cdef inline void clear_rows(char* target, Rows rows, Py_ssize_t itemsize) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(rows.count):
        if is_own(rows, row):
            memset(target + rows.offsets[row] * itemsize, 0, rows.width * itemsize)


cdef inline void move_rows(
    char* target, char* values, Rows rows, Py_ssize_t itemsize
) noexcept nogil:
    cdef Py_ssize_t size = rows.width * itemsize, row
    if size == itemsize == 1:
        move_items(<uint8_t*>target, <uint8_t*>values, rows)
    elif size == itemsize == 2:
        move_items(<any_uint16*>target, <any_uint16*>values, rows)
    elif size == itemsize == 4:
        move_items(<any_uint32*>target, <any_uint32*>values, rows)
    elif size == itemsize == 8:
        move_items(<any_uint64*>target, <any_uint64*>values, rows)
    else:
        for row in range(rows.count):
            fetch_ahead(target, rows, row, itemsize)
            if is_own(rows, row):
                copy(target + rows.offsets[row] * itemsize, values + row * size, size, CACHED)


cdef inline void move_items(item_t* target, item_t* values, Rows rows) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(rows.count):
        if is_own(rows, row):
            target[rows.offsets[row]] = values[row]


cdef inline void add_rows(summed_t* target, summed_t* values, Rows rows) noexcept nogil:
    """Integers are added unsigned, so that they wrap."""
    cdef Py_ssize_t row, left = rows.repeats
    if rows.width == 1:
        for row in range(rows.count):
            if is_own(rows, row):
                target[rows.offsets[row]] += values[row]
        return
    for row in range(rows.count):
        fetch_ahead(target, rows, row, sizeof(summed_t))
        if is_own(rows, row):
            add_row(target + rows.offsets[row], values, rows.width)
        left -= 1
        if left == 0:
            values, left = values + rows.width, rows.repeats


cdef inline void add_row(summed_t* total, summed_t* terms, Py_ssize_t width) noexcept nogil:
    """In pieces of constant sizes, which are whole vectors with no loop around them."""
    cdef Py_ssize_t line = CACHE_LINE // sizeof(summed_t), quarter = line // 4
    while width >= line:
        add_piece(total, terms, line)
        total, terms, width = total + line, terms + line, width - line
    while width >= quarter:
        add_piece(total, terms, quarter)
        total, terms, width = total + quarter, terms + quarter, width - quarter
    while width:
        width -= 1
        total[width] += terms[width]


cdef inline void add_piece(summed_t* total, summed_t* terms, Py_ssize_t width) noexcept nogil:
    cdef summed_t[CACHE_LINE] sums
    cdef Py_ssize_t i
    for i in range(width):
        sums[i] = total[i] + terms[i]
    for i in range(width):
        total[i] = sums[i]


cdef inline void add_narrow_rows(
    char* target, char* values, char* room, Rows rows, bint bfloat
) noexcept nogil:
    """Widens the rows that are named, adds to them, and rounds them. Others keep their bits."""
    cdef any_uint16* items = <any_uint16*>target
    cdef any_uint16* terms = <any_uint16*>values
    cdef float* sums = <float*>room
    cdef Py_ssize_t row, at, i
    for row in range(rows.count):
        at = rows.offsets[row]
        for i in range(rows.width * is_own(rows, row)):
            sums[at + i] = widened(items[at + i], bfloat)
    for row in range(rows.count):
        at = rows.offsets[row]
        for i in range(rows.width * is_own(rows, row)):
            sums[at + i] += widened(terms[row * rows.width + i], bfloat)
    for row in range(rows.count):
        at = rows.offsets[row]
        for i in range(rows.width * is_own(rows, row)):
            items[at + i] = to_bfloat(sums[at + i]) if bfloat else to_half(sums[at + i])


cdef inline float widened(any_uint16 item, bint bfloat) noexcept nogil:
    return from_bfloat(item) if bfloat else from_half(item)
