"""What the gradients share: their rules, and the way back for rows and for windows."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from oarlock._core.sizes cimport Sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, nbytes_of, shape_of
from oarlock._engines.indices cimport Lookup
from oarlock._engines.strided cimport copy_between, native, restrided
from oarlock._engines.windows cimport Window, view_through
from oarlock._engines.writes cimport (
    ADD,
    check_same_dtype,
    check_summable,
    checked_offsets,
    items_from,
    write_rows,
    zeros_like,
)

import numpy as np

from oarlock._core.errors import InvalidArgumentError, OperatorError, refusal

cnp.import_array()

cdef cnp.dtype NO_BYTES = np.dtype("V0")


cdef forward_refusal(str op, error):
    """The gradient's error for one of its forward operator, whose message it keeps."""
    return error if error.rule.startswith("call.") else refusal(op, "forward_valid", str(error))


cdef list as_ints(Sizes sizes):
    return [sizes.at[i] for i in range(sizes.count)]


cdef tuple forward_shape(str op, forward, cnp.ndarray x, tuple arguments, profile):
    """That of the forward kernel's result, which it checks and makes of items with no bytes."""
    try:
        return forward(np.ndarray(shape_of(x), NO_BYTES), *arguments, profile=profile).shape
    except OperatorError as error:
        raise forward_refusal(op, error) from None


cdef int check_gradient(str op, cnp.ndarray x, cnp.ndarray grad, tuple shape, bint sums) except -1:
    """`shape` is that of the forward result, and `sums` says that an item may be taken twice."""
    if sums:
        check_summable(op, "weight" if op == "embedding_grad" else "x", x)
    check_same_dtype(op, "grad_dtype", "out_grad", grad, x)
    if shape_of(grad) != shape:
        detail = f"out_grad has shape {shape_of(grad)}, but the forward result has shape {shape}"
        raise refusal(op, "grad_shape", detail)
    return 0


cdef cnp.ndarray rows_gradient(
    str op, cnp.ndarray x, cnp.ndarray index, Lookup lookup, tuple taken, cnp.ndarray grad, out
):
    """Of an operator that takes rows. `taken` are the sizes that replace the indexed axes."""
    cdef int after = lookup.axis + lookup.depth
    cdef tuple shape = shape_of(x)[:lookup.axis] + taken + shape_of(x)[after:]
    if lookup.depth == 0 and cnp.PyArray_ISSIGNED(index) and cnp.PyArray_ITEMSIZE(index) >= 4:
        check_gradient(op, x, grad, shape, True)  # an index of no items may claim countless rows
    try:
        offsets = checked_offsets(op.removesuffix("_grad"), x, index, lookup, InvalidArgumentError)
    except OperatorError as error:
        raise forward_refusal(op, error) from None
    check_gradient(op, x, grad, shape, True)
    result = zeros_like(op, x, out, (x, index, grad))
    write_rows(result, lookup.axis, items_from(x, after), offsets, grad, ADD)
    return result


cdef tuple window_shape(const Window* window, uint64_t dropped):
    return tuple([window.count[axis] for axis in range(window.rank) if not dropped >> axis & 1])


cdef cnp.ndarray window_gradient(
    str op,
    cnp.ndarray x,
    const Window* window,
    uint64_t dropped,
    cnp.ndarray grad,
    out,
    tuple arguments,
):
    """Zeros, with `grad` in the window. It lacks the `dropped` axes, and has been checked."""
    cdef cnp.npy_intp[MAX_RANK] target_strides, strides
    cdef int own = 0
    result = zeros_like(op, x, out, None if out is None else with_entries((x, grad) + arguments))
    if nbytes_of(grad):
        grad = native(grad)
        for axis in range(window.rank):
            strides[axis] = 0 if dropped >> axis & 1 else grad.strides[own]
            own += not dropped >> axis & 1
        target = view_through(window, result, target_strides)
        copy_between(target, restrided(grad, 0, strides), window.rank, window.count, True)
    return result
