"""The operators that lay items out anew: in a grid, repeated, reversed, or apart."""

from itertools import product

import numpy as np

from oarlock_reference.spec import (
    ARGUMENT_FORM,
    PADDLE_3_3,
    Attribute,
    Input,
    Job,
    Operator,
    Output,
    Rule,
    Tensor,
    as_integer,
    as_list,
    as_profile,
    as_sizes,
    as_tensor,
    dtype_of,
    indices,
    listed,
    new_result,
    repeated_indices,
    spend,
)
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import (
    Axes,
    Axis,
    Data,
    DataList,
    Sizes,
)
from oarlock_reference.spec.slicing import parts_of

MAX_EMPTY_PIECES = 2**20  # no memory bounds their number
PIECE_STEPS = 16  # what an array costs beyond its items
INPUTS_GIVEN = Rule("meshgrid.inputs_given", "guard", "There is at least one input.")
SAME_DTYPE = Rule("meshgrid.same_dtype", "framework", "Each input has the first's dtype.")
TWO_INPUTS = Rule(
    "meshgrid.two_inputs", "source", "There are two inputs or more.", origin_from={PADDLE_3_3: None}
)
RANK_AT_MOST_ONE = Rule("meshgrid.rank_at_most_one", "source", "Each input has rank 0 or 1.")
RANK_COVERED = Rule("expand_as.rank_covered", "source", "`y` has at least the rank of `x`.")
SIZE_NOT_ZERO = Rule(
    "expand_as.size_not_zero", "source", "`y` has no size of 0.", origin_from={PADDLE_3_3: None}
)
SIZE_MATCHES = Rule(
    "expand_as.size_matches", "source", "Aligned from the right, a size of `x` is 1 or that of `y`."
)
FLIP_IN_RANGE = Rule("flip.axis_in_range", "source", "An axis is from -rank to rank - 1.")
AXIS_ONCE = Rule("flip.axis_once", "source", "No number occurs twice in `axis`.")
AXIS_FROM_ONE_END = Rule("flip.axis_from_one_end", "guard", "No axis is named from both ends.")
UNSTACK_IN_RANGE = Rule("unstack.axis_in_range", "source", "`axis` is from -rank to rank - 1.")
COUNT_BOUNDED = Rule(
    "unstack.count_bounded", "guard", "If `x` is empty, the size of the axis is at most 2^20."
)


def meshgrid(xs: DataList, *, profile: str = "original") -> list[Tensor]:
    """meshgrid repeats each of several vectors along the axes of the others."""
    op, profile = "meshgrid", as_profile("meshgrid", profile)
    xs = [as_tensor(op, f"input {n}", x) for n, x in enumerate(as_list(op, "xs", xs), 1)]

    if not xs:
        raise INPUTS_GIVEN.broken("xs is empty")
    for n, x in enumerate(xs, 1):
        if dtype_of(x) != dtype_of(xs[0]):
            raise SAME_DTYPE.broken(f"input {n} is {x.dtype}, not {xs[0].dtype}")
    if len(xs) == 1 and profile < PADDLE_3_3:
        raise TWO_INPUTS.broken("xs has one input")
    for n, x in enumerate(xs, 1):
        if x.ndim > 1:
            raise RANK_AT_MOST_ONE.broken(f"input {n} has shape {x.shape}")
    shape = [x.size for x in xs]
    grids = [new_result(op, shape, dtype_of(x), None, []) for x in xs]

    for axis, (grid, vector) in enumerate(zip(grids, map(np.ravel, xs))):
        for at in indices(shape):
            grid[at] = vector[at[axis]]
    return grids


def expand_as(x: Data, y: Data, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """expand_as broadcasts a tensor to the shape of another."""
    op, profile = "expand_as", as_profile("expand_as", profile)
    x, y = as_tensor(op, "x", x), as_tensor(op, "y", y)

    shapes = f"x has shape {x.shape}, and y {y.shape}"
    if y.ndim < x.ndim:
        raise RANK_COVERED.broken(shapes)
    if 0 in y.shape and profile < PADDLE_3_3:
        raise SIZE_NOT_ZERO.broken(shapes)
    if any(own not in (1, size) for own, size in zip(reversed(x.shape), reversed(y.shape))):
        raise SIZE_MATCHES.broken(shapes)
    result = new_result(op, y.shape, dtype_of(x), out, [x, y])

    for at, source in zip(indices(y.shape), repeated_indices(x.shape, y.shape)):
        result[at] = x[source]
    return result


def _expand_as_node(x: Data, y: Data = None, target_shape: Sizes = (), *, profile: str) -> Tensor:
    """An older node has only the shape of `y`."""
    if y is None:
        sizes = as_sizes("expand_as", "target_shape", target_shape)
        if min(sizes, default=0) < 0:
            raise ARGUMENT_FORM.broken(f"without Y, target_shape is {sizes}", "expand_as")
        y = new_result("expand_as", sizes, bool, None, [])
    return expand_as(x, y, profile=profile)


def flip(x: Data, axis: Axes, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    """flip reverses the order of items along some axes."""
    op, inputs = "flip", parts_of(axis)
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    named = as_sizes(op, "axis", listed(axis))

    given = f"axis is {named}, and x has rank {x.ndim}"
    if not all(-x.ndim <= each < x.ndim for each in named):
        raise FLIP_IN_RANGE.broken(given)
    if len(set(named)) < len(named):
        raise AXIS_ONCE.broken(given)
    axes = {each % x.ndim for each in named}
    if len(axes) < len(named):
        raise AXIS_FROM_ONE_END.broken(given)
    result = new_result(op, x.shape, dtype_of(x), out, [x, *inputs])

    if x.size:
        places = [range(size)[:: -1 if each in axes else 1] for each, size in enumerate(x.shape)]
        for at, source in zip(indices(x.shape), product(*places)):
            result[at] = x[source]
    return result


def unstack(x: Data, axis: Axis = 0, *, profile: str = "original") -> list[Tensor]:
    """unstack cuts a tensor into its slices along an axis, which they then lack."""
    op = "unstack"
    as_profile(op, profile)
    x = as_tensor(op, "x", x)
    axis = as_integer(op, "axis", axis)

    if not -x.ndim <= axis < x.ndim:
        raise UNSTACK_IN_RANGE.broken(f"axis is {axis}, and x has rank {x.ndim}")
    axis %= x.ndim
    if x.size == 0 and x.shape[axis] > MAX_EMPTY_PIECES:
        raise COUNT_BOUNDED.broken(f"x has shape {x.shape}")
    spend(PIECE_STEPS * x.shape[axis])
    shape = x.shape[:axis] + x.shape[axis + 1 :]
    pieces = [new_result(op, shape, dtype_of(x), None, []) for _ in range(x.shape[axis])]

    for place, piece in enumerate(pieces):
        for at in indices(shape):
            piece[at] = x[*at[:axis], place, *at[axis:]]
    return pieces


MESHGRID = Operator(
    functions=(meshgrid,),
    job=Job.REORDER,
    rules=(INPUTS_GIVEN, SAME_DTYPE, TWO_INPUTS, RANK_AT_MOST_ONE),
    plainest={"xs": [matrix()[0, :2], matrix()[1]]},
    graph_type="meshgrid",
    inputs=(Input("X", "xs", "list", missing_rule=INPUTS_GIVEN),),
    outputs=(Output("Out", "list"),),
    pir={"meshgrid": {"inputs": "xs"}},
    owed=Owed(NUMBERS),
)
EXPAND_AS = Operator(
    functions=(expand_as,),
    job=Job.REORDER,
    rules=(RANK_COVERED, SIZE_NOT_ZERO, SIZE_MATCHES),
    plainest={"x": matrix()[:1], "y": matrix(6), "target_shape": [2, 3]},
    graph_type="expand_as_v2",
    inputs=(Input("X", "x"), Input("Y", "y", unless="target_shape")),
    attributes=(Attribute("target_shape", "target_shape", required=False),),
    owed=Owed((*NUMBERS, "bool")),
    node=_expand_as_node,
)
FLIP = Operator(
    functions=(flip,),
    job=Job.REORDER,
    rules=(FLIP_IN_RANGE, AXIS_ONCE, AXIS_FROM_ONE_END),
    plainest={"x": matrix(), "axis": [1]},
    graph_type="flip",
    inputs=(Input("X", "x"),),
    attributes=(Attribute("axis", "axis"),),
    owed=Owed((*NUMBERS, "bool")),
)
UNSTACK = Operator(
    functions=(unstack,),
    job=Job.JOIN,
    rules=(UNSTACK_IN_RANGE, COUNT_BOUNDED),
    plainest={"x": matrix(), "axis": 0, "num": 2},
    graph_type="unstack",
    other_types={"unbind": "Out"},
    inputs=(Input("X", "x"),),
    attributes=(Attribute("axis", "axis", required=False), Attribute("num", None, required=False)),
    outputs=(Output("Y", "list"),),
    pir={"unbind": {"input": "x"}},
    owed=Owed(NUMBERS),
)
