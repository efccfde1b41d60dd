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
from oarlock._ops.along_axis import (
    index_sample,
    put_along_axis,
    take_along_axis,
    take_along_axis_grad,
)
from oarlock._ops.assign_pos import assign_pos
from oarlock._ops.concat import concat
from oarlock._ops.concat_grad import concat_grad
from oarlock._ops.concat_p import concat_p, infer_concat_p
from oarlock._ops.embedding import embedding, embedding_grad
from oarlock._ops.expand_v2 import expand_v2
from oarlock._ops.expand_v2_grad import expand_v2_grad
from oarlock._ops.fused_embedding_seq_pool import fused_embedding_seq_pool
from oarlock._ops.gather import gather, gather_grad
from oarlock._ops.gather_nd import gather_nd, gather_nd_grad
from oarlock._ops.gather_tree import gather_tree
from oarlock._ops.gather_tree_with_end import gather_tree_with_end
from oarlock._ops.hash import hash as hash
from oarlock._ops.index_put import index_put
from oarlock._ops.index_select import index_select, index_select_grad
from oarlock._ops.limit_by_capacity import limit_by_capacity
from oarlock._ops.number_count import number_count
from oarlock._ops.prune_gate_by_capacity import prune_gate_by_capacity
from oarlock._ops.random_routing import random_routing
from oarlock._ops.reshaping import (
    flatten,
    flatten_grad,
    reshape,
    reshape_grad,
    squeeze,
    squeeze_grad,
    unsqueeze,
    unsqueeze_grad,
)
from oarlock._ops.roll import roll, roll_grad
from oarlock._ops.scatter import scatter
from oarlock._ops.scatter_nd_add import scatter_nd_add
from oarlock._ops.sequence_enumerate import sequence_enumerate
from oarlock._ops.sequence_erase import sequence_erase
from oarlock._ops.sequence_pad import sequence_pad
from oarlock._ops.sequence_pool import sequence_pool
from oarlock._ops.sequence_unpad import sequence_unpad
from oarlock._ops.set_value import set_value, set_value_grad
from oarlock._ops.shape import shape
from oarlock._ops.slice import slice as slice
from oarlock._ops.slice import slice_grad
from oarlock._ops.split import split
from oarlock._ops.stack import stack, stack_grad
from oarlock._ops.strided_slice import strided_slice, strided_slice_grad
from oarlock._ops.tile import tile, tile_grad
from oarlock._ops.transpose import transpose, transpose_grad
from oarlock._ops.views import as_strided, strided_copy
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
    "as_strided",
    "assign_pos",
    "concat",
    "concat_grad",
    "concat_p",
    "embedding",
    "embedding_grad",
    "expand_v2",
    "expand_v2_grad",
    "flatten",
    "flatten_grad",
    "for_profile",
    "fused_embedding_seq_pool",
    "gather",
    "gather_grad",
    "gather_nd",
    "gather_nd_grad",
    "gather_tree",
    "gather_tree_with_end",
    "get_num_threads",
    "index_put",
    "index_sample",
    "index_select",
    "index_select_grad",
    "infer_concat_p",
    "limit_by_capacity",
    "number_count",
    "prune_gate_by_capacity",
    "put_along_axis",
    "random_routing",
    "reshape",
    "reshape_grad",
    "roll",
    "roll_grad",
    "run_op",
    "scatter",
    "scatter_nd_add",
    "sequence_enumerate",
    "sequence_erase",
    "sequence_pad",
    "sequence_pool",
    "sequence_unpad",
    "set_num_threads",
    "set_value",
    "set_value_grad",
    "shape",
    "slice_grad",
    "split",
    "squeeze",
    "squeeze_grad",
    "stack",
    "stack_grad",
    "strided_copy",
    "strided_slice",
    "strided_slice_grad",
    "take_along_axis",
    "take_along_axis_grad",
    "tile",
    "tile_grad",
    "transpose",
    "transpose_grad",
    "unsqueeze",
    "unsqueeze_grad",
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
