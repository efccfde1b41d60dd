"""Reading and writing through a view, which has a shape, strides and an offset in a flat tensor."""

from typing import Any, NamedTuple

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Output,
    Rule,
    Tensor,
    as_integer,
    as_sizes,
    as_tensor,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Data, Size, Sizes
from oarlock_reference.spec.slicing import parts_of
from oarlock_reference.spec.writing import check_same_dtype, copy_of


class ViewRules:
    def __init__(self, op: str) -> None:
        self._op = op
        self.same_length = Rule(f"{op}.same_length", "guard", "`strides` is as long as `shape`.")
        self.size_not_negative = Rule(f"{op}.size_not_negative", "guard", "A size is not negative.")
        self.offset_not_negative = Rule(
            f"{op}.offset_not_negative",
            "guard",
            "`offset` is not negative.",
            origin_from={PADDLE_3_3: "source"},
        )
        self.within_x = Rule(
            f"{op}.within_x", "guard", "Each item of the view is an item of `x`.", OutOfRangeError
        )
        self.in_order = (
            self.same_length,
            self.size_not_negative,
            self.offset_not_negative,
            self.within_x,
        )

    def read(self, x: Tensor, shape: Any, strides: Any, offset: Any) -> "View":
        view = View(
            as_sizes(self._op, "shape", shape),
            as_sizes(self._op, "strides", strides),
            as_integer(self._op, "offset", offset),
        )
        if len(view.strides) != len(view.shape):
            raise self.same_length.broken(f"strides is {view.strides}, and shape {view.shape}")
        for axis, size in enumerate(view.shape):
            if size < 0:
                raise self.size_not_negative.broken(f"shape[{axis}] is {size}")
        if view.offset < 0:
            raise self.offset_not_negative.broken(f"offset is {view.offset}")
        spans = [(size - 1) * stride for size, stride in zip(view.shape, view.strides)]
        lowest = view.offset + sum(min(span, 0) for span in spans)
        highest = view.offset + sum(max(span, 0) for span in spans)
        if all(view.shape) and not (lowest >= 0 and highest < x.size):
            raise self.within_x.broken(f"it spans items {lowest} to {highest} of {x.size}")
        return view


class View(NamedTuple):
    shape: list[int]
    strides: list[int]
    offset: int

    def position(self, at: tuple[int, ...]) -> int:
        return self.offset + sum(i * stride for i, stride in zip(at, self.strides))


READ_RULES, WRITE_RULES = ViewRules("as_strided"), ViewRules("strided_copy")
VALUE_SHAPE = Rule("strided_copy.value_shape", "source", "`value` has the shape `shape`.")
SAME_DTYPE = Rule("strided_copy.same_dtype", "guard", "`value` has the dtype of `x`.")


def as_strided(
    x: Data,
    shape: Sizes,
    strides: Sizes,
    offset: Size = 0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """as_strided copies the items of a view, as a device's `contiguous` kernel does."""
    AS_STRIDED.read_profile(profile)
    x = as_tensor("as_strided", "x", x)
    view = READ_RULES.read(x, shape, strides, offset)
    result = new_result("as_strided", view.shape, dtype_of(x), out, [x, *parts_of(shape, strides)])
    for at in indices(view.shape):
        result[at] = x.flat[view.position(at)]
    return result


def _as_strided_node(x: Data, byte_offset: Size = 0, **others: Any) -> Tensor:
    x = as_tensor("as_strided", "x", x)
    offset, rest = divmod(as_integer("as_strided", "offset", byte_offset), x.itemsize or 1)
    if rest:
        raise ARGUMENT_FORM.broken(f"offset is {byte_offset} bytes, within an item", "as_strided")
    return as_strided(x, offset=offset, **others)


def strided_copy(
    x: Data,
    value: Data,
    shape: Sizes,
    strides: Sizes,
    offset: Size = 0,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """strided_copy copies a tensor, with a value written through a view of it."""
    op = "strided_copy"
    STRIDED_COPY.read_profile(profile)
    x = as_tensor(op, "x", x)
    value = as_tensor(op, "value", value)
    view = WRITE_RULES.read(x, shape, strides, offset)

    if list(value.shape) != view.shape:
        raise VALUE_SHAPE.broken(f"value has shape {value.shape}, not {tuple(view.shape)}")
    check_same_dtype(SAME_DTYPE, "value", value, x)
    result = copy_of(op, x, out, [x, value, *parts_of(shape, strides)], value.size)
    for at in indices(view.shape):
        result.reshape(-1)[view.position(at)] = value[at]
    return result


VIEW = Attribute("dims", "shape"), Attribute("stride", "strides")
AS_STRIDED = Operator(
    functions=(as_strided,),
    job=Job.SLICE,
    rules=READ_RULES.in_order,
    plainest={"x": matrix(), "shape": [3, 2], "strides": [1, 3]},
    graph_type="as_strided",
    inputs=(Input("input", "x"),),
    attributes=(*VIEW, Attribute("offset", "byte_offset", required=False, unset=0)),
    outputs=(Output("out"),),
    pir={
        "as_strided": {"input": "x", "dims": "shape", "stride": "strides", "offset": "byte_offset"}
    },
    node=_as_strided_node,
)
STRIDED_COPY = Operator(
    functions=(strided_copy,),
    job=Job.SLICE,
    rules=(*WRITE_RULES.in_order, VALUE_SHAPE, SAME_DTYPE),
    plainest={"x": matrix(), "value": matrix(6)[:, :2], "shape": [2, 2], "strides": [1, 3]},
    graph_type="strided_copy",  # Paddle has a kernel of this name, and no node
    inputs=(Input("input", "x"), Input("value", "value")),
    attributes=(*VIEW, Attribute("offset", "offset", required=False)),
    outputs=(Output("out"),),
)
