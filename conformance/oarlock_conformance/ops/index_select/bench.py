"""A few sizes, position biases, a shuffle of channels, and a cache reordered by beam."""

from dataclasses import replace
from functools import partial

from oarlock_conformance.ops.gather import bench as gather

BENCHMARK = replace(
    gather.BENCHMARK,
    workloads=gather.workloads(
        (2, [4], 0),
        (20736, [529, 4], 0),
        (116, [8, 116, 28, 28], 1),
        (40, [40, 8, 128, 64], 0),
    ),
    paddle=lambda paddle, *args: partial(paddle._C_ops.index_select, *args),
)
