"""concat_p: an autograd primitive that infers its output, and refuses to run."""

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from oarlock._core.arguments cimport as_integer, as_integers, as_profile, as_tuple

import reprlib

from oarlock._core.errors import UnimplementedError, refusal
from oarlock._values import VarDesc


cdef str OP = "concat_p"
cdef tuple VAR_TYPES = ("lod_tensor", "selected_rows", "lod_tensor_array")
cdef tuple DTYPES = tuple(
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
    "float16 bfloat16 float32 float64 complex64 complex128".split()
)


def concat_p(xs, axis, *, profile="original"):
    """Always raises UnimplementedError, as the original does. `concat` computes the result.

    >>> concat_p([[1], [2]], 0)
    Traceback (most recent call last):
    oarlock.UnimplementedError: concat_p: a primitive cannot run...
    """
    as_profile(OP, profile)
    raise refusal(
        OP,
        "not_executable",
        "a primitive cannot run: infer_concat_p describes its result, and concat computes it",
        UnimplementedError,
    )


def infer_concat_p(xs, axis, *, profile="original"):
    """Describe the result: the first input, with the sizes along `axis` summed.

    As in the original, an unknown size of -1 on the axis is added as a number.

    >>> infer_concat_p([VarDesc((2, 3), "float32"), VarDesc((2, 5), "float32")], 1)
    VarDesc(shape=(2, 8), dtype='float32', var_type='lod_tensor')
    """
    as_profile(OP, profile)
    cdef list inputs = [as_var_desc(n, x) for n, x in enumerate(as_tuple(OP, "xs", xs), 1)]
    cdef int64_t along = as_integer(OP, "axis", axis)
    if not inputs:
        raise refusal(OP, "inputs_given", "xs is empty, but needs at least one input")
    first = inputs[0]
    for n, x in enumerate(inputs, 1):
        if x.var_type != first.var_type:
            raise differs("same_var_type", n, "variable type", x.var_type, first.var_type)
        if x.dtype != first.dtype:
            raise differs("same_dtype", n, "dtype", x.dtype, first.dtype)
    cdef Py_ssize_t rank = len(first.shape), dim
    if not 0 <= along < rank:
        raise refusal(
            OP,
            "axis_in_range",
            f"axis is {along}, but must be at least 0 and below input 1's rank, {rank}",
        )
    for n, x in enumerate(inputs, 1):
        if len(x.shape) != rank:
            raise differs("same_rank", n, "rank", len(x.shape), rank)
        for dim in range(rank):
            if dim != along and x.shape[dim] != first.shape[dim]:
                found = f"size {x.shape[dim]} on axis {dim}"
                detail = f"input {n} has {found}, but input 1 has size {first.shape[dim]}"
                raise refusal(OP, "same_dims", detail)
    cdef list shape = list(first.shape)
    shape[along] = sum([x.shape[along] for x in inputs])
    if not INT64_MIN <= shape[along] <= INT64_MAX:
        raise refusal(
            OP, "size_fits", f"the sizes on axis {along} add up to {shape[along]}, past 64 bits"
        )
    return first._replace(shape=tuple(shape))


cdef differs(str rule, n, str what, found, wanted):
    return refusal(OP, rule, f"input {n} has {what} {found}, but input 1 has {what} {wanted}")


cdef as_var_desc(n, x):
    if not isinstance(x, tuple) or len(x) != 3:
        raise refusal(
            OP,
            "call.argument_form",
            f"input {n} is {reprlib.repr(x)}, but must be a VarDesc(shape, dtype, var_type)",
        )
    shape, dtype, var_type = x
    for field, value, names in [("dtype", dtype, DTYPES), ("var_type", var_type, VAR_TYPES)]:
        if not isinstance(value, str) or value not in names:
            raise refusal(
                OP,
                "call.argument_form",
                f"input {n} has {field} {value!r}, but must have one of {', '.join(names)}",
            )
    return VarDesc(tuple(as_integers(OP, f"input {n}'s shape", shape).tolist()), dtype, var_type)
