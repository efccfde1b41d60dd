"""The rules of each operator, and its slow, obvious implementation.

Everything is computed with Python loops and index arithmetic. NumPy is only the container.
"""

from oarlock_reference._assign_pos import assign_pos
from oarlock_reference._concat import concat
from oarlock_reference._concat_p import concat_p, infer_concat_p
from oarlock_reference._expand_v2 import expand_v2
from oarlock_reference._gather_tree import gather_tree
from oarlock_reference._profiles import for_profile
from oarlock_reference._rules import (
    PROFILES,
    RULES,
    InvalidArgumentError,
    NotFoundError,
    OperatorError,
    UnimplementedError,
)
from oarlock_reference._run_op import run_op
from oarlock_reference._sequence_enumerate import sequence_enumerate

__all__ = [
    "PROFILES",
    "RULES",
    "InvalidArgumentError",
    "NotFoundError",
    "OperatorError",
    "UnimplementedError",
    "assign_pos",
    "concat",
    "concat_p",
    "expand_v2",
    "for_profile",
    "gather_tree",
    "infer_concat_p",
    "run_op",
    "sequence_enumerate",
]
