"""concat_p is an autograd primitive: it infers its output, and refuses to run."""

from typing import Any, NoReturn

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    ORIGINAL,
    PADDLE_2_6,
    Job,
    Operator,
    Rule,
    UnimplementedError,
    as_integer,
    as_integers,
    as_list,
    fits,
)
from oarlock_reference.spec.roles import Axis, DataList, Descriptions

OP = "concat_p"
NOT_EXECUTABLE = Rule(
    f"{OP}.not_executable",
    "source",
    "Any attempt to run it is refused, whatever its input.",
    UnimplementedError,
)
INPUTS_GIVEN = Rule(f"{OP}.inputs_given", "guard", "There is at least one input.")
SAME_VAR_TYPE = Rule(f"{OP}.same_var_type", "source", "Each input has the first's variable type.")
SAME_DTYPE = Rule(f"{OP}.same_dtype", "source", "Each input has the first's dtype.")
AXIS_IN_RANGE = Rule(
    f"{OP}.axis_in_range", "guard", "`axis` is at least 0 and below the first input's rank."
)
SAME_RANK = Rule(f"{OP}.same_rank", "source", "Each input has the first's rank.")
SAME_DIMS = Rule(f"{OP}.same_dims", "source", "Off the axis, each input has the first's sizes.")
SIZE_FITS = Rule(f"{OP}.size_fits", "guard", "The sum of the sizes along the axis fits 64 bits.")

VAR_TYPES = ("lod_tensor", "selected_rows", "lod_tensor_array")
DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
)

VarDesc = tuple[tuple[int, ...], str, str]


def concat_p(xs: DataList, axis: Axis, *, profile: str = "original") -> NoReturn:
    OPERATOR.read_profile(profile)
    raise NOT_EXECUTABLE.broken("it cannot run; lower it to concat")


def infer_concat_p(xs: Descriptions, axis: Axis, *, profile: str = "original") -> VarDesc:
    OPERATOR.read_profile(profile)
    inputs = [_as_var_desc(f"input {n}", x) for n, x in enumerate(as_list(OP, "xs", xs), 1)]
    axis = as_integer(OP, "axis", axis)

    if not inputs:
        raise INPUTS_GIVEN.broken("xs is empty")
    first_shape, first_dtype, first_var_type = inputs[0]
    for n, (_, dtype, var_type) in enumerate(inputs, 1):
        if var_type != first_var_type:
            raise SAME_VAR_TYPE.broken(f"input {n} is a {var_type}, not a {first_var_type}")
        if dtype != first_dtype:
            raise SAME_DTYPE.broken(f"input {n} is {dtype}, not {first_dtype}")
    if not 0 <= axis < len(first_shape):
        raise AXIS_IN_RANGE.broken(f"axis is {axis}, and input 1 has rank {len(first_shape)}")

    total = 0
    for n, (shape, _, _) in enumerate(inputs, 1):
        if len(shape) != len(first_shape):
            raise SAME_RANK.broken(f"input {n} has shape {shape}, and input 1 {first_shape}")
        for dim, size in enumerate(shape):
            if dim != axis and size != first_shape[dim]:
                raise SAME_DIMS.broken(f"input {n} has shape {shape}, and input 1 {first_shape}")
        total += shape[axis]  # an unknown size, -1, is added like any other, as in the original
    if not fits(total, 64):
        raise SIZE_FITS.broken(f"the sizes on axis {axis} add up to {total}")
    return (*first_shape[:axis], total, *first_shape[axis + 1 :]), first_dtype, first_var_type


def _as_var_desc(name: str, value: Any) -> VarDesc:
    if not isinstance(value, tuple) or len(value) != 3:
        raise ARGUMENT_FORM.broken(f"{name} is not a tuple (shape, dtype, var_type)", OP)
    shape, dtype, var_type = value
    if not isinstance(dtype, str) or dtype not in DTYPES:
        raise ARGUMENT_FORM.broken(f"{name} has the unknown dtype {dtype!r}", OP)
    if not isinstance(var_type, str) or var_type not in VAR_TYPES:
        raise ARGUMENT_FORM.broken(f"{name} has the unknown var_type {var_type!r}", OP)
    return tuple(as_integers(OP, f"{name}'s shape", shape)), dtype, var_type


OPERATOR = Operator(
    functions=(concat_p, infer_concat_p),
    job=Job.JOIN,
    rules=(
        NOT_EXECUTABLE,
        INPUTS_GIVEN,
        SAME_VAR_TYPE,
        SAME_DTYPE,
        AXIS_IN_RANGE,
        SAME_RANK,
        SAME_DIMS,
        SIZE_FITS,
    ),
    plainest={"xs": [((2, 3), "float32", "lod_tensor")] * 2, "axis": 0},
    graph_type=OP,
    profiles=(ORIGINAL, PADDLE_2_6),
    executable=False,
    outputs=(),
)
