"""The operators whose index has an entry for each item, which says where it lies along one axis."""

from typing import Any

from oarlock_reference.spec import (
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    OutOfRangeError,
    Output,
    Profile,
    Rule,
    Tensor,
    as_flag,
    as_indices,
    as_integer,
    as_tensor,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.gradients import adjoint, gradient_record
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import int64, matrix
from oarlock_reference.spec.roles import Axis, Choice, Data, Flag, Index
from oarlock_reference.spec.taking import check_index_dtype, places_in
from oarlock_reference.spec.writing import (
    SUMMABLE,
    check_same_dtype,
    check_summable,
    copy_of,
    written,
)


class AlongRules:
    """Paddle checks these in its Python functions, which also broadcast. Its operators do not."""

    def __init__(self, op: str) -> None:
        self.same_rank = Rule(f"{op}.same_rank", "guard", "`index` has the rank of `x`.")
        self.axis_in_range = Rule(
            f"{op}.axis_in_range", "guard", "`axis` is from -rank to rank - 1."
        )
        self.index_within_x = Rule(
            f"{op}.index_within_x",
            "guard",
            "Off the axis, no size of `index` is above that of `x`.",
        )
        self.dtype = Rule(f"{op}.index_dtype", "guard", "`index` is int32 or int64.")
        self.in_range = Rule(
            f"{op}.index_in_range",
            "guard",
            "Each index is below the size of the axis, and at least 0. From paddle-3.3 it may be "
            "as low as -size.",
            OutOfRangeError,
            origin_from={PADDLE_3_3: "source"},
        )
        self.in_order = (
            self.same_rank,
            self.axis_in_range,
            self.index_within_x,
            self.dtype,
            self.in_range,
        )

    def check(self, x: Tensor, index: Tensor, axis: int) -> int:
        """All but the last. Gives the axis, counted from the left."""
        if index.ndim != x.ndim:
            raise self.same_rank.broken(f"index has rank {index.ndim}, and x has {x.ndim}")
        if not -x.ndim <= axis < x.ndim:
            raise self.axis_in_range.broken(f"axis is {axis}, and x has rank {x.ndim}")
        axis %= x.ndim
        for other, (own, size) in enumerate(zip(index.shape, x.shape)):
            if other != axis and own > size:
                raise self.index_within_x.broken(f"index has shape {index.shape}, and x {x.shape}")
        check_index_dtype(self.dtype, index)
        return axis

    def named(self, x: Tensor, index: Tensor, axis: int, profile: Profile) -> list[tuple[int, ...]]:
        """The item of `x` that each index names, in C order."""
        wraps = profile >= PADDLE_3_3
        places = places_in(self.in_range, "index", index, [x.shape[axis]], wraps, PADDLE_3_3)
        return [
            (*at[:axis], place, *at[axis + 1 :]) for at, place in zip(indices(index.shape), places)
        ]


TAKE_RULES, PUT_RULES = AlongRules("take_along_axis"), AlongRules("put_along_axis")
HAS_AXES = Rule("take_along_axis.has_axes", "source", "`x` and `index` have rank 1 or more.")
REDUCE_KNOWN = Rule("put_along_axis.reduce_known", "source", '`reduce` is "assign" or "add".')
SAME_DTYPE = Rule("put_along_axis.same_dtype", "framework", "`value` has the dtype of `x`.")
DTYPE = Rule("put_along_axis.dtype", "guard", f'For "add", `x` is {SUMMABLE}.')
VALUE_COVERS_INDEX = Rule(
    "put_along_axis.value_covers_index",
    "guard",
    "`value` has the rank of `index`, and no smaller size.",
)
RANK_TWO = Rule("index_sample.rank_two", "source", "`x` and `index` have rank 2.")
SAME_ROWS = Rule("index_sample.same_rows", "source", "They have equally many rows.")
SAMPLE_DTYPE = Rule("index_sample.index_dtype", "source", "`index` is int32 or int64.")
SAMPLE_IN_RANGE = Rule(
    "index_sample.index_in_range", "source", "Each index is from 0 to the last column of `x`."
)


def take_along_axis(
    x: Data, index: Index, axis: Axis, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """take_along_axis takes one item for each index, from its own line along an axis."""
    op, profile = "take_along_axis", TAKE.read_profile(profile)
    x = as_tensor(op, "x", x)
    index = as_indices(op, "index", index)
    axis = as_integer(op, "axis", axis)

    if x.ndim == 0 or index.ndim == 0:
        raise HAS_AXES.broken(f"x has rank {x.ndim}, and index has {index.ndim}")
    axis = TAKE_RULES.check(x, index, axis)
    result = new_result(op, index.shape, dtype_of(x), out, [x, index])
    for at, source in zip(indices(index.shape), TAKE_RULES.named(x, index, axis, profile)):
        result[at] = x[source]
    return result


def put_along_axis(
    x: Data,
    index: Index,
    value: Data,
    axis: Axis,
    reduce: Choice = "assign",
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """put_along_axis copies a tensor, with one item written or added for each index."""
    op, profile = "put_along_axis", PUT.read_profile(profile)
    x = as_tensor(op, "x", x)
    index = as_indices(op, "index", index)
    value = as_tensor(op, "value", value)
    axis = as_integer(op, "axis", axis)

    if not isinstance(reduce, str) or reduce not in ("assign", "add"):
        raise REDUCE_KNOWN.broken(f"reduce is {reduce!r}")
    check_same_dtype(SAME_DTYPE, "value", value, x)
    if reduce == "add":
        check_summable(DTYPE, x)
    if value.ndim != index.ndim or any(own < size for own, size in zip(value.shape, index.shape)):
        raise VALUE_COVERS_INDEX.broken(f"value has shape {value.shape}, and index {index.shape}")
    targets = PUT_RULES.named(x, index, PUT_RULES.check(x, index, axis), profile)
    result = copy_of(op, x, out, [x, index, value], index.size)
    return written(
        result, zip(targets, (value[at] for at in indices(index.shape))), reduce == "add"
    )


def _put_node(reduce: Choice = "assign", include_self: Flag = True, **others: Any) -> Tensor:
    """A sum that leaves out the items of `x` is another reduction, which this does not have."""
    is_another = (
        not as_flag("put_along_axis", "Include_self", include_self) and str(reduce) == "add"
    )
    return put_along_axis(reduce="add without x" if is_another else reduce, **others)


def index_sample(
    x: Data, index: Index, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor:
    """index_sample takes from each row of a matrix the items that its row of an index names."""
    op = "index_sample"
    SAMPLE.read_profile(profile)
    x = as_tensor(op, "x", x)
    index = as_indices(op, "index", index)

    shapes = f"x has shape {x.shape}, and index {index.shape}"
    if x.ndim != 2 or index.ndim != 2:
        raise RANK_TWO.broken(shapes)
    if len(x) != len(index):
        raise SAME_ROWS.broken(shapes)
    check_index_dtype(SAMPLE_DTYPE, index)
    result = new_result(op, index.shape, dtype_of(x), out, [x, index])
    columns = places_in(SAMPLE_IN_RANGE, "index", index, x.shape[1:], wraps=False)
    for (row, entry), column in zip(indices(index.shape), columns):
        result[row, entry] = x[row, column]
    return result


TAKE = Operator(
    functions=(take_along_axis,),
    job=Job.TAKE,
    rules=(HAS_AXES, *TAKE_RULES.in_order),
    plainest={"x": matrix(), "index": int64([[2, 1], [0, 2]]), "axis": 1},
    graph_type="take_along_axis",
    inputs=(Input("Input", "x"), Input("Index", "index")),
    attributes=(Attribute("Axis", "axis"),),
    outputs=(Output("Result"),),
    pir={"take_along_axis": {"arr": "x", "indices": "index"}},
    owed=Owed(NUMBERS),
    indexed_sizes=lambda args: [args["x"].shape[int(args["axis"])]],
)
PUT = TAKE._replace(
    functions=(put_along_axis,),
    job=Job.WRITE,
    rules=(REDUCE_KNOWN, SAME_DTYPE, DTYPE, VALUE_COVERS_INDEX, *PUT_RULES.in_order),
    plainest={**TAKE.plainest, "value": matrix(6)[:, :2]},
    graph_type="put_along_axis",
    inputs=(*TAKE.inputs, Input("Value", "value")),
    attributes=(
        Attribute("Axis", "axis"),
        Attribute("Reduce", "reduce", required=False),
        Attribute("Include_self", "include_self", required=False, unset=True),
    ),
    pir={"put_along_axis": {"arr": "x", "indices": "index", "values": "value"}},
    node=_put_node,
)
SAMPLE = Operator(
    functions=(index_sample,),
    job=Job.TAKE,
    rules=(RANK_TWO, SAME_ROWS, SAMPLE_DTYPE, SAMPLE_IN_RANGE),
    plainest={"x": matrix(), "index": int64([[2, 1], [0, 2]])},
    graph_type="index_sample",
    inputs=(Input("X", "x"), Input("Index", "index")),
    owed=Owed(NUMBERS, max_rank=None),
    indexed_sizes=lambda args: args["x"].shape[1:],
)


def take_along_axis_grad(
    x: Data,
    index: Index,
    out_grad: Data,
    axis: Axis,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor:
    """take_along_axis_grad adds each item of a gradient to the item that was taken."""
    (result,) = adjoint(
        TAKE_GRAD, take_along_axis, out, profile, x=x, index=index, out_grad=out_grad, axis=axis
    )
    return result


TAKE_GRAD = gradient_record(TAKE, take_along_axis_grad, sums=True)
