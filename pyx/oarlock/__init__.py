"""PaddlePaddle operators as compiled CPU kernels on NumPy arrays, with every rule checked."""

from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace

from oarlock._core.dispatch import bind_profile
from oarlock._core.errors import (
    InvalidArgumentError,
    NotFoundError,
    OperatorError,
    OutOfRangeError,
    UnimplementedError,
)
from oarlock._core.graph import run_op
from oarlock._core.profiles import PROFILES
from oarlock._core.threads import get_num_threads, set_num_threads
from oarlock._ops.assign_pos import assign_pos
from oarlock._ops.concat import concat
from oarlock._ops.concat_grad import concat_grad
from oarlock._ops.concat_p import concat_p, infer_concat_p
from oarlock._ops.embedding import embedding
from oarlock._ops.expand_v2 import expand_v2
from oarlock._ops.expand_v2_grad import expand_v2_grad
from oarlock._ops.gather import gather
from oarlock._ops.gather_nd import gather_nd
from oarlock._ops.gather_tree import gather_tree
from oarlock._ops.gather_tree_with_end import gather_tree_with_end
from oarlock._ops.hash import hash as hash
from oarlock._ops.index_select import index_select
from oarlock._ops.limit_by_capacity import limit_by_capacity
from oarlock._ops.number_count import number_count
from oarlock._ops.prune_gate_by_capacity import prune_gate_by_capacity
from oarlock._ops.random_routing import random_routing
from oarlock._ops.reshaping import flatten, reshape, squeeze, unsqueeze
from oarlock._ops.roll import roll
from oarlock._ops.sequence_enumerate import sequence_enumerate
from oarlock._ops.sequence_erase import sequence_erase
from oarlock._ops.sequence_pad import sequence_pad
from oarlock._ops.sequence_pool import sequence_pool
from oarlock._ops.sequence_unpad import sequence_unpad
from oarlock._ops.set_value import set_value
from oarlock._ops.shape import shape
from oarlock._ops.slice import slice as slice
from oarlock._ops.split import split
from oarlock._ops.stack import stack
from oarlock._ops.strided_slice import strided_slice
from oarlock._ops.tile import tile
from oarlock._ops.transpose import transpose
from oarlock._values import LoDTensor, VarDesc

__version__ = "0.3.0"

# Without `hash` and `slice`, so that `import *` does not hide the built-in ones.
__all__ = [
    "PROFILES",
    "InvalidArgumentError",
    "LoDTensor",
    "NotFoundError",
    "OperatorError",
    "OutOfRangeError",
    "UnimplementedError",
    "VarDesc",
    "assign_pos",
    "concat",
    "concat_grad",
    "concat_p",
    "embedding",
    "expand_v2",
    "expand_v2_grad",
    "flatten",
    "for_profile",
    "gather",
    "gather_nd",
    "gather_tree",
    "gather_tree_with_end",
    "get_num_threads",
    "index_select",
    "infer_concat_p",
    "limit_by_capacity",
    "number_count",
    "prune_gate_by_capacity",
    "random_routing",
    "reshape",
    "roll",
    "run_op",
    "sequence_enumerate",
    "sequence_erase",
    "sequence_pad",
    "sequence_pool",
    "sequence_unpad",
    "set_num_threads",
    "set_value",
    "shape",
    "split",
    "squeeze",
    "stack",
    "strided_slice",
    "tile",
    "transpose",
    "unsqueeze",
]

with suppress(ImportError):  # threadpoolctl is optional
    import_module("oarlock._core.threadpools")


def for_profile(name: str) -> SimpleNamespace:
    """This module under the rules of one Paddle release, less the operators that it lacks.

    >>> for_profile("paddle-3.3").expand_v2(7, [2]).tolist()
    [7, 7]
    """
    members = [*__all__, "hash", "slice"]
    return bind_profile(name, {member: globals()[member] for member in members})
