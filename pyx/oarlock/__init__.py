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
from oarlock._ops.arranging import expand_as, flip, meshgrid, unstack
from oarlock._ops.assign_pos import assign_pos
from oarlock._ops.comparing import (
    equal,
    greater_equal,
    greater_than,
    less_equal,
    less_than,
    not_equal,
)
from oarlock._ops.concat import concat
from oarlock._ops.concat_grad import concat_grad
from oarlock._ops.concat_p import concat_p, infer_concat_p
from oarlock._ops.converting import assign, cast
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
from oarlock._ops.logic import (
    bitwise_and,
    bitwise_not,
    bitwise_or,
    bitwise_xor,
    isnan,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
)
from oarlock._ops.making import arange, full, full_like, numel, one_hot
from oarlock._ops.nearest_interp import nearest_interp
from oarlock._ops.number_count import number_count
from oarlock._ops.padding import pad, pad3d
from oarlock._ops.prune_gate_by_capacity import prune_gate_by_capacity
from oarlock._ops.random_routing import random_routing
from oarlock._ops.reducing import all as all
from oarlock._ops.reducing import any as any
from oarlock._ops.reducing import argmax, argmin
from oarlock._ops.reducing import max as max
from oarlock._ops.reducing import min as min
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
from oarlock._ops.selecting import masked_select, nonzero
from oarlock._ops.sequence_enumerate import sequence_enumerate
from oarlock._ops.sequence_erase import sequence_erase
from oarlock._ops.sequence_pad import sequence_pad
from oarlock._ops.sequence_pool import sequence_pool
from oarlock._ops.sequence_unpad import sequence_unpad
from oarlock._ops.set_value import set_value, set_value_grad
from oarlock._ops.shape import shape
from oarlock._ops.slice import slice as slice
from oarlock._ops.slice import slice_grad
from oarlock._ops.sorting import argsort, topk
from oarlock._ops.split import split
from oarlock._ops.stack import stack, stack_grad
from oarlock._ops.strided_slice import strided_slice, strided_slice_grad
from oarlock._ops.tile import tile, tile_grad
from oarlock._ops.transpose import transpose, transpose_grad
from oarlock._ops.triangles import tril, triu
from oarlock._ops.views import as_strided, strided_copy
from oarlock._ops.where import where, where_grad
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
    "arange",
    "argmax",
    "argmin",
    "argsort",
    "as_strided",
    "assign",
    "assign_pos",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "cast",
    "concat",
    "concat_grad",
    "concat_p",
    "embedding",
    "embedding_grad",
    "equal",
    "expand_as",
    "expand_v2",
    "expand_v2_grad",
    "flatten",
    "flatten_grad",
    "flip",
    "for_profile",
    "full",
    "full_like",
    "fused_embedding_seq_pool",
    "gather",
    "gather_grad",
    "gather_nd",
    "gather_nd_grad",
    "gather_tree",
    "gather_tree_with_end",
    "get_num_threads",
    "greater_equal",
    "greater_than",
    "index_put",
    "index_sample",
    "index_select",
    "index_select_grad",
    "infer_concat_p",
    "isnan",
    "less_equal",
    "less_than",
    "limit_by_capacity",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "masked_select",
    "meshgrid",
    "nearest_interp",
    "nonzero",
    "not_equal",
    "number_count",
    "numel",
    "one_hot",
    "pad",
    "pad3d",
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
    "topk",
    "transpose",
    "transpose_grad",
    "tril",
    "triu",
    "unsqueeze",
    "unsqueeze_grad",
    "unstack",
    "where",
    "where_grad",
]

with suppress(ImportError):  # threadpoolctl is optional
    import_module("oarlock._core.threadpools")


def for_profile(name: str) -> SimpleNamespace:
    """This module under the rules of one Paddle release, less the operators that it lacks.

    >>> for_profile("paddle-3.3").expand_v2(7, [2]).tolist()
    [7, 7]
    """
    members = [*__all__, "all", "any", "hash", "max", "min", "slice"]
    return bind_profile(name, {member: globals()[member] for member in members})
