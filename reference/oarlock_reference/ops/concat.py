"""concat joins tensors along an axis. It is what concat_p is lowered to."""

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    UnimplementedError,
    as_integer,
    dtype_of,
    indices,
    new_result,
)
from oarlock_reference.spec.joining import JoinRules
from oarlock_reference.spec.lod import Lod, tensors_and_lods, with_lod
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.ragged import Ragged, check_offsets, ragged
from oarlock_reference.spec.roles import Axis, RowsList

OP = "concat"
JOIN_RULES = JoinRules(OP, origin="framework")
LEVELS_MATCH = Rule(
    f"{OP}.levels_match",
    "source",
    "On axis 0, each input up to the first without a LoD has as many levels as input 1.",
    UnimplementedError,
)
LOD_DIVIDES = Rule(
    f"{OP}.lod_divides",
    "guard",
    "Where LoDs are merged, each level rises from 0 to the count of what it divides.",
)


def concat(
    xs: RowsList, axis: Axis = 0, *, out: Tensor | None = None, profile: str = "original"
) -> Tensor | Ragged:
    OPERATOR.read_profile(profile)
    xs, lods = tensors_and_lods(OP, xs, out)
    shape, axis = JOIN_RULES.check(xs, as_integer(OP, "axis", axis))
    merged = _merged(xs, lods) if axis == 0 else []
    result = new_result(OP, shape, dtype_of(xs[0]), out, xs)

    start = 0
    for x in xs:
        for index in indices(x.shape):
            result[*index[:axis], start + index[axis], *index[axis + 1 :]] = x[index]
        start += x.shape[axis]
    return ragged(result, merged) if merged else with_lod(result, xs[0], lods[0])


def _merged(xs: list[Tensor], lods: list[Lod]) -> Lod:
    """The sequences of all the inputs in turn, if each has a LoD."""
    for n, lod in enumerate(lods, 1):
        if not lod:
            return []
        if len(lod) != len(lods[0]):
            raise LEVELS_MATCH.broken(f"input {n} has {len(lod)} levels, not {len(lods[0])}")
    merged = [[0] for _ in lods[0]]
    for n, (x, lod) in enumerate(zip(xs, lods), 1):
        counts = [len(level) - 1 for level in lod[1:]] + [len(x)]
        for level, offsets in enumerate(lod):
            check_offsets(LOD_DIVIDES, lod, level)
            if offsets[-1] != counts[level]:
                raise LOD_DIVIDES.broken(f"lod[{level}] of input {n} must end at {counts[level]}")
            merged[level] += [merged[level][-1] + offset for offset in offsets[1:]]
    return merged


OPERATOR = Operator(
    functions=(concat,),
    job=Job.JOIN,
    rules=(*JOIN_RULES.in_order, LEVELS_MATCH, LOD_DIVIDES),
    plainest={"xs": [matrix(), matrix(6)], "axis": 0},
    graph_type=OP,
    inputs=(
        Input("X", "xs", "list", missing_rule=JOIN_RULES.inputs_given),
        Input("AxisTensor", "axis", "integer", required=False),
    ),
    attributes=(Attribute("axis", "axis", required=False),),
    pir={OP: {"x": "xs"}},
)
