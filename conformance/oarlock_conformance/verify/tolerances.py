"""The error that each output of a model may have."""

from collections.abc import Sequence

import numpy as np

from oarlock_conformance.verify.closeness import TOLERANCES, Tolerance, scale_of
from oarlock_conformance.verify.parts import Graph, Part, is_exact, op_of
from oarlock_conformance.worker.wire import Tensor

# Runtimes approximate these to a few units in the last place of 1, however small the result.
SQUASHING = {"sigmoid", "softmax", "tanh"}
FLOOR = 0.005  # of the tolerance: four such units in float32


def tolerances_for(
    graph: Graph, part: Part, outputs: Sequence[Tensor], chosen: float | None
) -> list[Tolerance]:
    """`chosen` is the user's, for every float."""
    return [tolerance_for(graph, part, *pair, chosen) for pair in zip(part.outputs, outputs)]


def tolerance_for(
    graph: Graph, part: Part, value: int, output: Tensor, chosen: float | None
) -> Tolerance:
    if output.dtype.name not in TOLERANCES:
        return Tolerance()
    behind = graph.behind(value, part)
    if chosen is None and all(map(is_exact, behind)):
        return Tolerance()
    # A result is no finer than the coarsest float on its way.
    dtypes = {graph.values[each].dtype for node in behind for each in node.outputs[:1]}
    usual = max(TOLERANCES.get(dtype, 0) for dtype in {output.dtype.name, *dtypes})
    relative = usual if chosen is None else chosen
    return Tolerance(
        relative, FLOOR * min(relative, usual) * bool(squashers_of(graph, part, value))
    )


def squashers_of(graph: Graph, part: Part, value: int) -> list[int]:
    """The nodes of that sort whose results the value holds, perhaps moved about."""
    moving = {number for number in part.nodes if is_exact(graph.nodes[number])}
    nodes = graph.behind(value, part, through=moving)
    return [graph.makers[node.outputs[0]] for node in nodes if op_of(node) in SQUASHING]


def tells_little(output: Tensor, tolerance: Tolerance) -> bool:
    """Whether it is squashed so flat that it would look the same after a grave error."""
    if not (tolerance.absolute and output.size):
        return False
    sizes = abs(np.asarray(output, np.float64))
    return scale_of(np.minimum(sizes, abs(1 - sizes))) < 1000 * tolerance.absolute
