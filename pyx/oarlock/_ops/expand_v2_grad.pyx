"""expand_v2_grad: a sum of the gradient over the axes that were broadcast."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, is_bfloat16, is_float, is_signed, same_dtype, shape_of
from oarlock._engines.reduce cimport sum_into
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal

cnp.import_array()

cdef str OP = "expand_v2_grad"


def expand_v2_grad(x, out_grad, *, out=None, profile="original"):
    """Sum `out_grad` over every axis along which `x` was broadcast, into the shape of `x`.

    Only the shape and dtype of `x` are read. Floats are summed in float64, and integers wrap.

    >>> expand_v2_grad([[0], [0]], [[1, 2, 3], [4, 5, 6]]).tolist()
    [[6], [15]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray small = as_tensor(OP, "x", x)
    cdef cnp.ndarray grad = as_tensor(OP, "out_grad", out_grad)
    check(small, grad)
    result = new_result(OP, small.ndim, small.shape, dtype_of(small), out, (small, grad))
    sum_into(result, packed(grad))
    return result


cdef int check(cnp.ndarray x, cnp.ndarray grad) except -1:
    cdef int new_axes = grad.ndim - x.ndim, axis
    if not (is_float(x) or is_signed(x, 4) or is_signed(x, 8) or is_bfloat16(x)):
        raise refusal(
            OP,
            "dtype",
            f"x is {x.descr}, but must be float16, bfloat16, float32, float64, int32 or int64",
        )
    if not same_dtype(grad, x):
        raise refusal(OP, "same_dtype", f"out_grad is {grad.descr}, but x is {x.descr}")
    if new_axes < 0:
        raise refusal(
            OP, "grad_covers_rank", f"out_grad has rank {grad.ndim}, but x has rank {x.ndim}"
        )
    for axis in range(x.ndim):
        if x.shape[axis] != 1 and x.shape[axis] != grad.shape[new_axes + axis]:
            raise refusal(
                OP,
                "size_matches",
                f"x has shape {shape_of(x)}, whose axis {axis} does not expand to out_grad's "
                f"shape {shape_of(grad)}",
            )
    return 0
