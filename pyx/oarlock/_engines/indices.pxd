# Indices are checked as they become offsets, and are read only once. So one that another thread
# rewrites cannot lead a copy astray, whether that takes by index or writes by it.

cimport numpy as cnp
from cpython.pyport cimport PY_SSIZE_T_MIN
from libc.stdint cimport int64_t, uint64_t

from oarlock._core.memory cimport Buffer, any_int32, any_int64, cut, items_of, read_once
from oarlock._core.tensors cimport MAX_RANK


cdef enum:
    NO_PADDING = -1

cdef struct Lookup:  # what the indices mean
    int axis  # the first of the tensor's axes that they index
    int depth  # how many axes that is, and so how many indices name one row
    bint from_end  # whether an index may be negative
    int64_t padding  # the index that gives a row of zeros, or NO_PADDING

cdef struct BadIndex:
    Py_ssize_t position  # in C order; -1 if there is none
    int64_t value

cdef struct Indices:
    Lookup lookup
    Buffer items
    cnp.npy_intp[MAX_RANK] sizes  # of the indexed axes
    cnp.npy_intp[MAX_RANK] strides

cdef int check_index_dtype(str op, cnp.ndarray index) except -1
cdef Lookup tuples_lookup(str op, cnp.ndarray x, cnp.ndarray index, bint from_end) except *
cdef str describe(str name, cnp.ndarray index, BadIndex bad)
cdef str why_no_row(cnp.ndarray weight, cnp.ndarray ids, BadIndex bad)
cdef str why_outside(cnp.ndarray x, cnp.ndarray index, Lookup lookup, BadIndex bad)


cdef inline void open_indices(
    Indices* indices, cnp.ndarray index, cnp.ndarray indexed, Lookup lookup, bint has_items
) noexcept:
    """Prepares to read `index`, which is packed int32 or int64, as places in `indexed`.

    Unless the job `has_items`, the strides mean nothing, and every offset is 0.
    """
    cdef int dim
    indices.lookup, indices.items = lookup, items_of(index)
    for dim in range(lookup.depth):
        indices.sizes[dim] = indexed.shape[lookup.axis + dim]
        indices.strides[dim] = indexed.strides[lookup.axis + dim] if has_items else 0


cdef inline bint find_offsets(
    const Indices* indices, Py_ssize_t first, Py_ssize_t count, Py_ssize_t* offsets, BadIndex* bad
) noexcept nogil:
    """Reads the indices of `count` rows from row `first` on. False at one that is out of range.

    offsets: OUT, for each row its place in bytes, or PY_SSIZE_T_MIN for padding.
    bad: OUT, written only on failure.
    """
    cdef Py_ssize_t itemsize = indices.items.itemsize
    if indices.lookup.depth == 1 and itemsize == 8:
        return read_indices(indices, first, count, offsets, bad, 1, 8)
    if indices.lookup.depth == 1:
        return read_indices(indices, first, count, offsets, bad, 1, 4)
    if indices.lookup.depth == 2:
        return read_indices(indices, first, count, offsets, bad, 2, itemsize)
    if indices.lookup.depth == 3 and itemsize == 8:
        return read_indices(indices, first, count, offsets, bad, 3, 8)
    return read_indices(indices, first, count, offsets, bad, indices.lookup.depth, itemsize)


cdef inline bint read_indices(
    const Indices* indices,
    Py_ssize_t first,
    Py_ssize_t count,
    Py_ssize_t* offsets,
    BadIndex* bad,
    int depth,
    Py_ssize_t itemsize,
) noexcept nogil:
    cdef const char* at = cut(indices.items, first * depth, count * depth)
    cdef Lookup lookup = indices.lookup
    cdef Py_ssize_t row, offset
    cdef int64_t value, counted
    cdef int dim
    # Held here, or each store of an offset would have them read again.
    cdef Py_ssize_t size = indices.sizes[0], stride = indices.strides[0]
    for row in range(count):
        offset = 0
        for dim in range(depth):
            value = read_once(<any_int64*>at) if itemsize == 8 else read_once(<any_int32*>at)
            at += itemsize
            if depth == 1 and <uint64_t>value < <uint64_t>size and value != lookup.padding:
                offset = value * stride
                break
            counted = value + indices.sizes[dim] if value < 0 and lookup.from_end else value
            if depth == 1 and value == lookup.padding and value != NO_PADDING:
                offset = PY_SSIZE_T_MIN
            elif <uint64_t>counted < <uint64_t>indices.sizes[dim]:
                offset += counted * indices.strides[dim]
            else:
                bad[0] = BadIndex((first + row) * depth + dim, value)
                return False
        offsets[row] = offset
    return True
