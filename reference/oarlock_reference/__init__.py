"""The rules of each operator, and its slow, obvious implementation.

Everything is computed with Python loops and index arithmetic. NumPy is the container, and at most
moves or adds whole rows.
"""

from oarlock_reference.catalogue import RULES, for_profile, run_op
from oarlock_reference.ops.along_axis import (
    index_sample,
    put_along_axis,
    take_along_axis,
    take_along_axis_grad,
)
from oarlock_reference.ops.arranging import expand_as, flip, meshgrid, unstack
from oarlock_reference.ops.assign_pos import assign_pos
from oarlock_reference.ops.comparing import (
    equal,
    greater_equal,
    greater_than,
    less_equal,
    less_than,
    not_equal,
)
from oarlock_reference.ops.concat import concat
from oarlock_reference.ops.concat_grad import concat_grad
from oarlock_reference.ops.concat_p import concat_p, infer_concat_p
from oarlock_reference.ops.converting import assign, cast
from oarlock_reference.ops.embedding import embedding, embedding_grad
from oarlock_reference.ops.expand_v2 import expand_v2
from oarlock_reference.ops.expand_v2_grad import expand_v2_grad
from oarlock_reference.ops.fused_embedding_seq_pool import fused_embedding_seq_pool
from oarlock_reference.ops.gather import gather, gather_grad
from oarlock_reference.ops.gather_nd import gather_nd, gather_nd_grad
from oarlock_reference.ops.gather_tree import gather_tree
from oarlock_reference.ops.gather_tree_with_end import gather_tree_with_end
from oarlock_reference.ops.hash import hash as hash
from oarlock_reference.ops.index_put import index_put
from oarlock_reference.ops.index_select import index_select, index_select_grad
from oarlock_reference.ops.limit_by_capacity import limit_by_capacity
from oarlock_reference.ops.logic import (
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
from oarlock_reference.ops.making import arange, full, full_like, numel, one_hot
from oarlock_reference.ops.nearest_interp import nearest_interp
from oarlock_reference.ops.number_count import number_count
from oarlock_reference.ops.padding import pad, pad3d
from oarlock_reference.ops.prune_gate_by_capacity import prune_gate_by_capacity
from oarlock_reference.ops.random_routing import random_routing
from oarlock_reference.ops.reducing import all as all
from oarlock_reference.ops.reducing import any as any
from oarlock_reference.ops.reducing import argmax, argmin
from oarlock_reference.ops.reducing import max as max
from oarlock_reference.ops.reducing import min as min
from oarlock_reference.ops.reshaping import (
    flatten,
    flatten_grad,
    reshape,
    reshape_grad,
    squeeze,
    squeeze_grad,
    unsqueeze,
    unsqueeze_grad,
)
from oarlock_reference.ops.roll import roll, roll_grad
from oarlock_reference.ops.scatter import scatter
from oarlock_reference.ops.scatter_nd_add import scatter_nd_add
from oarlock_reference.ops.selecting import masked_select, nonzero
from oarlock_reference.ops.sequence_enumerate import sequence_enumerate
from oarlock_reference.ops.sequence_erase import sequence_erase
from oarlock_reference.ops.sequence_pad import sequence_pad
from oarlock_reference.ops.sequence_pool import sequence_pool
from oarlock_reference.ops.sequence_unpad import sequence_unpad
from oarlock_reference.ops.set_value import set_value, set_value_grad
from oarlock_reference.ops.shape import shape
from oarlock_reference.ops.slice import slice as slice
from oarlock_reference.ops.slice import slice_grad
from oarlock_reference.ops.sorting import argsort, topk
from oarlock_reference.ops.split import split
from oarlock_reference.ops.stack import stack, stack_grad
from oarlock_reference.ops.strided_slice import strided_slice, strided_slice_grad
from oarlock_reference.ops.tile import tile, tile_grad
from oarlock_reference.ops.transpose import transpose, transpose_grad
from oarlock_reference.ops.triangles import tril, triu
from oarlock_reference.ops.views import as_strided, strided_copy
from oarlock_reference.ops.where import where, where_grad
from oarlock_reference.spec.errors import (
    InvalidArgumentError,
    NotFoundError,
    OperatorError,
    OutOfRangeError,
    UnimplementedError,
)
from oarlock_reference.spec.profiles import PROFILES

# Without `hash` and `slice`, so that `import *` does not hide the built-in ones.
__all__ = [
    "PROFILES",
    "RULES",
    "InvalidArgumentError",
    "NotFoundError",
    "OperatorError",
    "OutOfRangeError",
    "UnimplementedError",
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
