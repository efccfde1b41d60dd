"""The rules of each operator, and its slow, obvious implementation.

Everything is computed with Python loops and index arithmetic. NumPy is only the container.
"""

from oarlock_reference.catalogue import RULES, for_profile, run_op
from oarlock_reference.ops.assign_pos import assign_pos
from oarlock_reference.ops.concat import concat
from oarlock_reference.ops.concat_grad import concat_grad
from oarlock_reference.ops.concat_p import concat_p, infer_concat_p
from oarlock_reference.ops.expand_v2 import expand_v2
from oarlock_reference.ops.expand_v2_grad import expand_v2_grad
from oarlock_reference.ops.gather_tree import gather_tree
from oarlock_reference.ops.limit_by_capacity import limit_by_capacity
from oarlock_reference.ops.number_count import number_count
from oarlock_reference.ops.prune_gate_by_capacity import prune_gate_by_capacity
from oarlock_reference.ops.random_routing import random_routing
from oarlock_reference.ops.sequence_enumerate import sequence_enumerate
from oarlock_reference.spec.errors import (
    InvalidArgumentError,
    NotFoundError,
    OperatorError,
    OutOfRangeError,
    UnimplementedError,
)
from oarlock_reference.spec.profiles import PROFILES

__all__ = [
    "PROFILES",
    "RULES",
    "InvalidArgumentError",
    "NotFoundError",
    "OperatorError",
    "OutOfRangeError",
    "UnimplementedError",
    "assign_pos",
    "concat",
    "concat_grad",
    "concat_p",
    "expand_v2",
    "expand_v2_grad",
    "for_profile",
    "gather_tree",
    "infer_concat_p",
    "limit_by_capacity",
    "number_count",
    "prune_gate_by_capacity",
    "random_routing",
    "run_op",
    "sequence_enumerate",
]
