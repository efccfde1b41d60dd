"""index_put: each index becomes offsets, and their broadcast sum says where each row goes."""

cimport numpy as cnp
from libc.stdint cimport uint8_t

from oarlock._core.arguments cimport (
    as_flag, as_indices, as_profile, as_tensor, as_tuple, is_plain_tensor
)
from oarlock._core.memory cimport Buffer, items_of, read_once
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport (
    MAX_RANK,
    broadcast_strides,
    is_signed,
    nbytes_of,
    shape_of,
    size_of,
)
from oarlock._core.threads cimport run
from oarlock._engines.indices cimport NO_PADDING, BadIndex, Lookup, describe
from oarlock._engines.strided cimport copy_view, native, packed, restrided
from oarlock._engines.writes cimport (
    ADD,
    ASSIGN,
    check_same_dtype,
    check_summable,
    copy_of,
    items_from,
    new_offsets,
    row_offsets,
    write_rows,
)

from oarlock._core.errors import OutOfRangeError, refusal, wrong_integers

cnp.import_array()

cdef str OP = "index_put"

cdef struct MaskJob:
    Buffer mask
    Py_ssize_t* offsets  # with room for every item of the mask
    Py_ssize_t stride
    Py_ssize_t count  # OUT

cdef struct SumJob:
    Py_ssize_t* totals
    const Py_ssize_t* terms
    Py_ssize_t count


def index_put(x, indices, value, accumulate=False, *, out=None, profile="original"):
    """A copy of `x` after `x[tuple(indices)] = value`, or with `accumulate` after adding it there.

    Each index is a tensor of integers, which may be negative, or a mask. `value` broadcasts.

    >>> index_put([[1, 2], [3, 4]], [[True, False], [-1]], [9]).tolist()
    [[1, 9], [3, 4]]
    >>> index_put([1, 2, 3], [[0, 0]], [10], accumulate=True).tolist()
    [21, 2, 3]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x), index
    cdef list given = [  # naming an index costs more than reading it
        as_indices(OP, "indices" if is_plain_tensor(each) else f"indices[{n}]", each)
        for n, each in enumerate(as_tuple(OP, "indices", indices))
    ]
    cdef cnp.ndarray values = as_tensor(OP, "value", value)
    cdef bint adds = as_flag(OP, "accumulate", accumulate)
    if not given:
        raise refusal(OP, "indices_given", "indices is empty, but needs at least one index")
    if source.ndim > 6:
        raise refusal(OP, "rank_at_most_six", f"x has rank {source.ndim}, but may have 6 at most")
    check_same_dtype(OP, "same_dtype", "value", values, source)
    if adds:
        check_summable(OP, "x", source)
    cdef list parts = []
    cdef int axis = 0
    for n, index in enumerate(given):
        parts.append(offsets_along(source, axis, index, n))
        axis += index.ndim if cnp.PyArray_ISBOOL(index) else 1
    cdef tuple picked = common_shape(parts), shape = picked + shape_of(source)[axis:]
    check_value(values, shape)
    result = copy_of(OP, source, out, (source, values, *given))
    if nbytes_of(result) and 0 not in picked:
        rows = spread(values, shape)
        offsets = summed(parts, picked)
        write_rows(result, 0, items_from(source, axis), offsets, rows, ADD if adds else ASSIGN)
    return result


cdef cnp.ndarray offsets_along(cnp.ndarray x, int axis, cnp.ndarray index, n):
    """What index number `n`, whose first axis of `x` this is, adds to the offset of each row."""
    cdef BadIndex bad
    if cnp.PyArray_ISBOOL(index):
        if not 0 < index.ndim <= x.ndim - axis or not cnp.PyArray_CompareLists(
            index.shape, x.shape + axis, index.ndim
        ):
            detail = f"indices[{n}] is a mask of shape {shape_of(index)}, but from axis {axis} on"
            raise refusal(OP, "mask_shape", f"{detail}, x has the sizes {shape_of(x)[axis:]}")
        return chosen_offsets(packed(index), items_from(x, axis + index.ndim))
    if not (is_signed(index, 8) or is_signed(index, 4)):
        detail = wrong_integers(f"indices[{n}]", index.descr, "int32, int64 or bool")
        raise refusal(OP, "index_dtype", detail)
    if axis == x.ndim:
        detail = f"indices[{n}] is for axis {axis}, but x has rank {x.ndim}"
        raise refusal(OP, "depth_within_rank", detail)
    offsets = row_offsets(x, index, Lookup(axis, 1, True, NO_PADDING), &bad)
    if bad.position >= 0:
        detail = f"{describe(f'indices[{n}]', index, bad)}, but axis {axis} of x has size"
        raise refusal(OP, "index_in_range", f"{detail} {x.shape[axis]}", OutOfRangeError)
    return offsets if index.ndim == 1 else offsets.reshape(shape_of(index))


cdef cnp.ndarray chosen_offsets(cnp.ndarray mask, Py_ssize_t stride):
    """The mask is read once, so another thread cannot change it between a count and its use."""
    cdef cnp.ndarray offsets = new_offsets(size_of(mask))
    cdef MaskJob job = MaskJob(items_of(mask), <Py_ssize_t*>offsets.data, stride, 0)
    run(list_chosen, &job, 1, size_of(mask))
    return offsets[:job.count]


cdef void list_chosen(void* shared, int part, int parts) noexcept nogil:
    cdef MaskJob job = (<MaskJob*>shared)[0]
    cdef Py_ssize_t i
    for i in range(job.mask.length):
        job.offsets[job.count] = i * job.stride
        job.count += read_once(<uint8_t*>job.mask.data + i) != 0
    (<MaskJob*>shared).count = job.count


cdef tuple common_shape(list parts):
    cdef list shapes = [shape_of(part) for part in parts]
    if shapes[0] and shapes.count(shapes[0]) == len(shapes):
        return shapes[0]
    cdef list common = [1] * max(map(len, shapes))
    if not common:
        raise refusal(OP, "indices_broadcast", "every index has rank 0, but one needs an axis")
    for shape in shapes:
        for axis, size in enumerate(shape, len(common) - len(shape)):
            if common[axis] == 1:
                common[axis] = size
            elif size != 1 and size != common[axis]:
                detail = f"the indices have the shapes {shapes}, which do not broadcast"
                raise refusal(OP, "indices_broadcast", detail)
    return tuple(common)


cdef int check_value(cnp.ndarray value, tuple shape) except -1:
    cdef Py_ssize_t new_axes = len(shape) - value.ndim
    for axis in range(0 if size_of(value) == 1 else value.ndim):
        if new_axes < 0 or value.shape[axis] != 1 and value.shape[axis] != shape[new_axes + axis]:
            detail = f"value has shape {shape_of(value)}, which does not broadcast to {shape}"
            raise refusal(OP, "value_broadcasts", detail)
    return 0


cdef cnp.ndarray spread(cnp.ndarray tensor, tuple shape):
    """Broadcast to a shape that has items: itself, or else a packed copy."""
    cdef cnp.npy_intp[MAX_RANK + 6] sizes, strides
    if shape_of(tensor) == shape:
        return tensor
    for axis, size in enumerate(shape):
        sizes[<int>axis] = size
    tensor = native(tensor)
    result = new_result(OP, len(shape), sizes, tensor.descr, None, None)
    broadcast_strides(tensor, len(shape), strides)  # a lone item may have more axes
    copy_view(result, restrided(tensor, 0, strides), False)
    return result


cdef cnp.ndarray summed(list parts, tuple shape):
    """The parts are this call's own, so the first may hold the sum."""
    cdef cnp.ndarray totals = spread(parts[0], shape), terms
    cdef SumJob job
    for part in parts[1:]:
        terms = spread(part, shape)
        job = SumJob(<Py_ssize_t*>totals.data, <Py_ssize_t*>terms.data, size_of(totals))
        run(add_terms, &job, 1, nbytes_of(totals))
    return totals


cdef void add_terms(void* shared, int part, int parts) noexcept nogil:
    cdef SumJob job = (<SumJob*>shared)[0]
    cdef Py_ssize_t i
    for i in range(job.count):
        job.totals[i] += job.terms[i]
