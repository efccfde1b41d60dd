"""roll: each shifted axis is cut in two, and each block that this makes is one strided copy."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, listed, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, nbytes_of, size_of
from oarlock._engines.gradients cimport as_ints, check_gradient, forward_shape
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.strided cimport (
    CopyJob,
    View,
    add_copy,
    native,
    packed,
    restrided,
    run_job,
    start_job,
    view_of,
)

from oarlock._core.errors import OutOfRangeError, refusal

cnp.import_array()

cdef str OP = "roll", GRAD = "roll_grad"

cdef struct Roll:
    int rank
    cnp.npy_intp[MAX_RANK] shape
    cnp.npy_intp[MAX_RANK] shifts  # from 0 to below the size
    cnp.npy_intp[MAX_RANK] strides  # of the source


def roll(x, shifts, axis=(), *, out=None, profile="original"):
    """Move each item `shifts[i]` places up along `axis[i]`, and round from the end to the start.

    With no axis, the items are rolled in C order by one shift.

    >>> roll([[1, 2, 3], [4, 5, 6]], 1, -1).tolist()
    [[3, 1, 2], [6, 4, 5]]
    """
    as_profile(OP, profile)
    if has_lod(x):
        return passing_lod(OP, roll, (x, shifts, axis), out, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes steps = as_sizes(OP, "shifts", listed(shifts))
    cdef Sizes axes = as_sizes(OP, "axis", () if axis is None else listed(axis))
    cdef Py_ssize_t i
    if steps.count != max(axes.count, 1):
        reason = f"axis has length {axes.count}" if axes.count else "without an axis it must be 1"
        raise refusal(OP, "shift_count", f"shifts has length {steps.count}, but {reason}")
    for i in range(axes.count):
        axes.at[i] = axes.axis_at(i, source.ndim, OutOfRangeError)
    inputs = None if out is None else with_entries((source, shifts, axis))
    result = new_result(OP, source.ndim, source.shape, dtype_of(source), out, inputs)
    if nbytes_of(result):
        fill(result, native(source) if axes.count else packed(source), steps, axes, out is not None)
    return result


def roll_grad(x, out_grad, shifts, axis=(), *, out=None, profile="original"):
    """Roll `out_grad` back by `shifts`.

    >>> roll_grad([0, 0, 0], [7, 8, 9], 1).tolist()
    [8, 9, 7]
    """
    as_profile(GRAD, profile)
    cdef cnp.ndarray source = as_tensor(GRAD, "x", x), grad = as_tensor(GRAD, "out_grad", out_grad)
    cdef Sizes steps = as_sizes(GRAD, "shifts", listed(shifts))
    cdef Sizes axes = as_sizes(GRAD, "axis", () if axis is None else listed(axis))
    shape = forward_shape(GRAD, roll, source, (as_ints(steps), as_ints(axes)), profile)
    check_gradient(GRAD, source, grad, shape, False)
    inputs = None if out is None else with_entries((source, grad, shifts, axis))
    result = new_result(GRAD, source.ndim, source.shape, dtype_of(source), out, inputs)
    if nbytes_of(result):
        for i in range(axes.count):
            axes.at[i] = axes.axis_at(i, source.ndim)
        for i in range(steps.count):  # reduced first, since -2**63 has no opposite
            steps.at[i] = -(steps.at[i] % (grad.shape[axes.at[i]] if axes.count else size_of(grad)))
        fill(result, native(grad) if axes.count else packed(grad), steps, axes, out is not None)
    return result


cdef int fill(cnp.ndarray result, cnp.ndarray x, Sizes steps, Sizes axes, bint into_out) except -1:
    cdef Roll plan
    cdef cnp.npy_intp itemsize = cnp.PyArray_ITEMSIZE(x)
    cdef View target = view_of(result, 0), source = restrided(x, 0, plan.strides)
    cdef Py_ssize_t blocks = 1, size, axis, i
    plan.rank = x.ndim
    for axis in range(x.ndim):
        plan.shape[axis], plan.strides[axis], plan.shifts[axis] = x.shape[axis], x.strides[axis], 0
    if axes.count == 0:  # x is packed, so it can be taken for one axis
        plan.rank, plan.shape[0], plan.strides[0], plan.shifts[0] = 1, size_of(x), itemsize, 0
        target.strides = &itemsize
    for i in range(steps.count):
        axis = axes.at[i] if axes.count else 0
        size = plan.shape[axis]
        plan.shifts[axis] = (plan.shifts[axis] + steps.at[i] % size + size) % size
    for axis in range(plan.rank):
        if plan.shifts[axis] and plan.shape[axis] == 2:
            # Reversed and not cut, or many such axes would make a block of each item.
            source.offset += plan.strides[axis]
            plan.strides[axis], plan.shifts[axis] = -plan.strides[axis], 0
        elif plan.shifts[axis]:
            blocks *= 2
    cdef CopyJob job
    _scratch = start_job(&job, blocks, plan.rank)
    add_blocks(&job, &plan, 0, target, source)
    run_job(&job, into_out)
    return 0


cdef void add_blocks(CopyJob* job, Roll* plan, int axis, View target, View source) noexcept:
    """Cuts the block of `plan.shape` along the shifted axes from `axis` on."""
    while axis < plan.rank and plan.shifts[axis] == 0:
        axis += 1
    if axis == plan.rank:
        add_copy(job, target, source, plan.rank, plan.shape)
        return
    cdef Py_ssize_t size = plan.shape[axis], shift = plan.shifts[axis]
    cdef View tail = source
    tail.offset += (size - shift) * source.strides[axis]
    plan.shape[axis] = shift
    add_blocks(job, plan, axis + 1, target, tail)
    target.offset += shift * target.strides[axis]
    plan.shape[axis] = size - shift
    add_blocks(job, plan, axis + 1, target, source)
    plan.shape[axis] = size
