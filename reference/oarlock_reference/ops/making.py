"""The operators that make a tensor from a few numbers."""

import math
from typing import Any

import numpy as np

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    as_integer,
    as_profile,
    as_sizes,
    as_tensor,
    dtype_of,
    indices,
    new_result,
    numbers_in,
    rules_of,
)
from oarlock_reference.spec.lod import tensor_and_lod, with_lod
from oarlock_reference.spec.numbers import (
    FLOATS,
    INTEGERS,
    NUMBER_DTYPE,
    VALUE_FITS,
    as_dtype,
    as_number,
    check_number,
    fill_value,
    has_whole_part_in,
    rounded,
)
from oarlock_reference.spec.owed import IDS, NUMBERS, Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.roles import (
    Data,
    Dtype,
    Fill,
    Ids,
    Number,
    OptionalDtype,
    Size,
    Sizes,
)
from oarlock_reference.spec.rules import RESULT_FITS
from oarlock_reference.spec.slicing import parts_of
from oarlock_reference.spec.taking import places_in

SIZE_NOT_NEGATIVE = Rule("full.size_not_negative", "source", "No size is negative.")
VALUE_IN_RANGE = Rule(
    "full_like.value_in_range", "source", "A finite value lies within the range of a real dtype."
)
RANGE_DTYPE = Rule("arange.dtype", "guard", "`dtype` is int32, int64, float32 or float64.")
NUMBERS_FIT = Rule(
    "arange.numbers_fit",
    "guard",
    "The three numbers are real. For an integer dtype they are whole and fit it, and for a float "
    "`step` is finite in it.",
)
STEP_NOT_ZERO = Rule("arange.step_not_zero", "source", "In the dtype, `step` is not 0.")
BOUNDS_FINITE = Rule(
    "arange.bounds_finite",
    "guard",
    "In the dtype, `start` and `end` are finite.",
    origin_from={PADDLE_3_3: "source"},
)
STEP_TOWARDS_END = Rule(
    "arange.step_towards_end",
    "source",
    "`step` does not lead away from `end`.",
    origin_from={PADDLE_3_3: None},
)
INDEX_DTYPE = Rule("one_hot.index_dtype", "guard", "`x` is int32 or int64.")
CLASSES_NOT_NEGATIVE = Rule("one_hot.classes_not_negative", "guard", "`num_classes` is 0 or more.")
INDEX_IN_RANGE = Rule(
    "one_hot.index_in_range", "source", "Each item is from 0 to `num_classes` - 1."
)


def full(
    shape: Sizes,
    value: Fill,
    dtype: Dtype = "float32",
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """full makes a tensor whose items all have one value."""
    op, inputs = "full", parts_of(shape, value)
    as_profile(op, profile)
    sizes = as_sizes(op, "shape", shape)
    value = as_number(op, "value", value)
    dtype = as_dtype(op, dtype)

    if min(sizes, default=0) < 0:
        raise SIZE_NOT_NEGATIVE.broken(f"shape is {sizes}")
    return _filled(fill_value(op, value, dtype), new_result(op, sizes, dtype, out, inputs))


def _filled(item: Tensor, result: Tensor) -> Tensor:
    result[...] = item
    return result


def _full_node(
    shape: Sizes, value: Fill, dtype: Dtype = "float32", values: Data = None, *, profile: str
) -> Tensor:
    """The node assign_value lists each of its items."""
    result = full(shape, value, dtype, profile=profile)
    if values is not None:
        items = as_tensor("full", "values", values)
        if items.shape != (result.size,):
            raise ARGUMENT_FORM.broken(f"values must list {result.size} items", "full")
        for position in range(result.size):
            item = as_number("full", "values", items[position])
            result.flat[position] = fill_value("full", item, result.dtype)
    return result


def full_like(
    x: Data,
    value: Fill,
    dtype: OptionalDtype = None,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """full_like makes a tensor of another's shape, whose items all have one value."""
    op = "full_like"
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    value = as_number(op, "value", value)
    dtype = dtype_of(x) if dtype is None else as_dtype(op, dtype)

    check_number(op, dtype)
    low, high = (-math.inf, math.inf) if dtype.kind == "c" else _range_of(dtype)
    number = numbers_in(value)[0].real
    if math.isfinite(number) and not low <= number <= high:
        raise VALUE_IN_RANGE.broken(f"{number} is outside {dtype}")
    return _filled(fill_value(op, value, dtype), new_result(op, x.shape, dtype, out, [x, value]))


def _range_of(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.name in INTEGERS:
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    if dtype.name == "bool":
        return 0, 1
    digits, top = FLOATS[dtype.name]
    largest = 2**top - 2 ** (top - digits)
    return -largest, largest


def arange(
    start: Number,
    end: Number,
    step: Number,
    dtype: Dtype = "int64",
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """arange counts from a start, in equal steps, up to an end that it leaves out."""
    op, profile = "arange", as_profile("arange", profile)
    given = [as_number(op, *each) for each in {"start": start, "end": end, "step": step}.items()]
    dtype = as_dtype(op, dtype)

    if dtype.name not in ("int32", "int64", "float32", "float64"):
        raise RANGE_DTYPE.broken(f"dtype is {dtype}")
    start, end, step = (_in_dtype(numbers_in(each)[0], dtype) for each in given)
    if not math.isfinite(step):
        raise NUMBERS_FIT.broken(f"step is {step}")
    if step == 0:
        raise STEP_NOT_ZERO.broken("step is 0")
    if not (math.isfinite(start) and math.isfinite(end)):
        raise BOUNDS_FINITE.broken(f"start is {start}, and end is {end}")
    leads_away = start != end and (start < end) != (step > 0)
    if leads_away and profile < PADDLE_3_3:
        raise STEP_TOWARDS_END.broken(f"it goes from {start} to {end} by {step}")
    result = new_result(
        op, [0 if leads_away else _count(start, end, step, dtype)], dtype, out, given
    )

    for i in range(result.size):
        result[i] = start + i * step
    return result


def _in_dtype(number: Any, dtype: np.dtype[Any]) -> Any:
    if not isinstance(number, complex):
        if dtype.kind == "f":
            return rounded(dtype.name, number)
        if has_whole_part_in(np.iinfo(dtype), number) and number == int(number):
            return int(number)
    raise NUMBERS_FIT.broken(f"{number} is no {dtype}")


def _count(start: Any, end: Any, step: Any, dtype: np.dtype[Any]) -> int:
    """Floats are subtracted and divided in their own dtype."""
    if dtype.kind == "i":
        return int(-((start - end) // step))
    steps = rounded(dtype.name, rounded(dtype.name, end - start) / step)
    if math.isinf(steps):
        raise RESULT_FITS.broken("the number of steps overflows", "arange")
    return math.ceil(steps)


def one_hot(
    x: Ids, num_classes: Size, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    """one_hot gives for each index a row of zeros with a 1 at that place."""
    op, inputs = "one_hot", parts_of(num_classes)
    as_profile(op, profile)
    x, lod = tensor_and_lod(op, "x", x, out, as_indices)
    num_classes = as_integer(op, "num_classes", num_classes)

    if dtype_of(x).name not in IDS:
        raise INDEX_DTYPE.broken(f"x is {x.dtype}")
    if num_classes < 0:
        raise CLASSES_NOT_NEGATIVE.broken(f"num_classes is {num_classes}")
    result = new_result(op, (*x.shape, num_classes), np.float32, out, [x, *inputs])
    places = places_in(INDEX_IN_RANGE, "x", x, [num_classes], wraps=False)

    result[...] = 0
    for at, place in zip(indices(x.shape), places):
        result[*at, place] = 1
    return with_lod(result, x, lod)


def numel(x: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """numel counts a tensor's items."""
    as_profile("numel", profile)
    x = as_tensor("numel", "x", x)
    return _filled(int64(math.prod(x.shape)), new_result("numel", (), np.int64, out, [x]))


LISTS = ("values", "bool_values", "int32_values", "int64_values", "fp32_values", "fp64_values")
FULL = Operator(
    functions=(full,),
    job=Job.MAKE,
    rules=(SIZE_NOT_NEGATIVE, *rules_of("full", NUMBER_DTYPE, VALUE_FITS)),
    plainest={"shape": [2, 3], "value": 7.0, "dtype": "float32"},
    graph_type="fill_constant",
    other_types={"assign_value": "Out"},
    inputs=(
        Input("ValueTensor", "value", required=False),
        Input("ShapeTensor", "shape", required=False),
        Input("ShapeTensorList", "shape", "list", required=False),
    ),
    attributes=(
        Attribute("shape", "shape", required=False, default=()),
        Attribute("str_value", "value", required=False, unset="", form="text"),
        Attribute("value", "value", required=False, default=0.0),
        Attribute("dtype", "dtype", required=False, form="dtype"),
        *(Attribute(name, "values", required=False, unset=[]) for name in LISTS),
        Attribute("force_cpu", None, required=False),
        Attribute("place_type", None, required=False),
    ),
    pir={"full_with_tensor": {}, "assign_value": {}},
    node=_full_node,
)
FULL_LIKE = Operator(
    functions=(full_like,),
    job=Job.MAKE,
    rules=(NUMBER_DTYPE.of("full_like"), VALUE_IN_RANGE, VALUE_FITS.of("full_like")),
    plainest={"x": matrix(), "value": 7.0},
    graph_type="fill_any_like",
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("value", "value", required=False, default=0.0),
        Attribute("dtype", "dtype", required=False, form="dtype"),
    ),
)
ARANGE = Operator(
    functions=(arange,),
    job=Job.MAKE,
    rules=(RANGE_DTYPE, NUMBERS_FIT, STEP_NOT_ZERO, BOUNDS_FINITE, STEP_TOWARDS_END),
    plainest={"start": 1, "end": 12, "step": 2, "dtype": "int64"},
    graph_type="range",
    inputs=tuple(Input(name.title(), name, "number") for name in ("start", "end", "step")),
    owed=Owed(NUMBERS, max_rank=None),
)
ONE_HOT = Operator(
    functions=(one_hot,),
    job=Job.MAKE,
    rules=(INDEX_DTYPE, CLASSES_NOT_NEGATIVE, INDEX_IN_RANGE),
    plainest={"x": int64([2, 0, 1]), "num_classes": 4},
    graph_type="one_hot_v2",
    inputs=(Input("X", "x"), Input("depth_tensor", "num_classes", "integer", required=False)),
    attributes=(
        Attribute("depth", "num_classes", required=False, default=-1),
        Attribute("dtype", None, required=False, default=5, form="fixed"),
        Attribute("allow_out_of_range", None, required=False, default=False, form="fixed"),
    ),
    owed=Owed(IDS),
    indexed_sizes=lambda args: [int(np.ravel(args["num_classes"])[0])],
)
NUMEL = Operator(
    functions=(numel,),
    job=Job.MAKE,
    rules=(),
    plainest={"x": matrix()},
    graph_type="size",
    inputs=(Input("Input", "x"),),
)
