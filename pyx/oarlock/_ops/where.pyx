"""where: a blend of two blocks of items, which are only moved."""

cimport numpy as cnp
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.kinds cimport OTHER
from oarlock._core.memory cimport any_uint16, any_uint32, any_uint64, item_t
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, shape_of
from oarlock._core.threads cimport Loop, has_avx2
from oarlock._engines.gradients cimport check_gradient, forward_refusal
from oarlock._engines.itemwise cimport Block, check_pair, run_itemwise
from oarlock._engines.strided cimport packed

import numpy as np

from oarlock._core.errors import OperatorError, refusal

cdef extern from *:
    "VECTORISED_LOOP(choose)"
    Loop choose_for(bint avx2)

cnp.import_array()

cdef str OP = "where", GRAD = "where_grad"


def where(condition, x, y, *, out=None, profile="original"):
    """The item of `x` where `condition` is true, and else that of `y`. All have one shape.

    >>> where([True, False], [1, 2], [3, 4]).tolist()
    [1, 4]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray mask = as_tensor(OP, "condition", condition)
    cdef cnp.ndarray first = as_tensor(OP, "x", x), second = as_tensor(OP, "y", y)
    check(mask, first, second)
    return chosen(OP, mask, first, second, out)


def where_grad(condition, x, y, out_grad, *, profile="original"):
    """The gradients of `x` and of `y`: `out_grad` where each was chosen, and 0 elsewhere.

    >>> [each.tolist() for each in where_grad([True, False], [0, 0], [0, 0], [7, 8])]
    [[7, 0], [0, 8]]
    """
    as_profile(GRAD, profile)
    cdef cnp.ndarray mask = as_tensor(GRAD, "condition", condition)
    cdef cnp.ndarray first = as_tensor(GRAD, "x", x), second = as_tensor(GRAD, "y", y)
    cdef cnp.ndarray grad = as_tensor(GRAD, "out_grad", out_grad)
    try:
        check(mask, first, second)
    except OperatorError as error:
        raise forward_refusal(GRAD, error) from None
    check_gradient(GRAD, first, grad, shape_of(first), False)
    zero, mask, grad = np.zeros((), dtype_of(grad)), packed(mask), packed(grad)
    return chosen(GRAD, mask, grad, zero, None), chosen(GRAD, mask, zero, grad, None)


cdef int check(cnp.ndarray mask, cnp.ndarray x, cnp.ndarray y) except -1:
    if not (cnp.PyArray_SAMESHAPE(mask, x) and cnp.PyArray_SAMESHAPE(x, y)):
        shapes = f"{shape_of(mask)}, {shape_of(x)} and {shape_of(y)}"
        detail = f"condition, x and y have the shapes {shapes}, but must have one"
        raise refusal(OP, "same_shape", f"{detail}: use np.broadcast_arrays")
    if not cnp.PyArray_ISBOOL(mask):
        raise refusal(OP, "condition_dtype", f"condition is {mask.descr}, but must be bool")
    return check_pair(OP, x, y)


cdef chosen(str op, cnp.ndarray mask, cnp.ndarray x, cnp.ndarray y, out):
    result = new_result(op, mask.ndim, mask.shape, dtype_of(x), out, (mask, x, y))
    return run_itemwise(choose_for(has_avx2()), result, (mask, x, y), OTHER, 0)


cdef void choose "choose"(void* given) noexcept nogil:
    cdef Block block = (<Block*>given)[0]
    cdef Py_ssize_t size = block.itemsize, i
    if size == 1:
        blend(block, <uint8_t*>block.target)
    elif size == 2:
        blend(block, <any_uint16*>block.target)
    elif size == 4:
        blend(block, <any_uint32*>block.target)
    elif size == 8:
        blend(block, <any_uint64*>block.target)
    else:
        for i in range(block.count):
            source = block.sources[1 if block.sources[0][i] else 2]
            memcpy(block.target + i * size, source + i * size, size)


cdef inline void blend(Block block, item_t* target) noexcept nogil:
    cdef const char* mask = block.sources[0]
    cdef const item_t* x = <const item_t*>block.sources[1]
    cdef const item_t* y = <const item_t*>block.sources[2]
    cdef Py_ssize_t i
    for i in range(block.count):
        target[i] = y[i] ^ ((x[i] ^ y[i]) & <item_t>-<item_t>(mask[i] != 0))
