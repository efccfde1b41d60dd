"""PaddlePaddle operators as compiled CPU kernels on NumPy arrays, with every rule checked."""

from oarlock._assign_pos import assign_pos
from oarlock._concat import concat
from oarlock._concat_grad import concat_grad
from oarlock._concat_p import concat_p, infer_concat_p
from oarlock._errors import InvalidArgumentError, NotFoundError, OperatorError, UnimplementedError
from oarlock._expand_v2 import expand_v2
from oarlock._expand_v2_grad import expand_v2_grad
from oarlock._gather_tree import gather_tree
from oarlock._limit_by_capacity import limit_by_capacity
from oarlock._number_count import number_count
from oarlock._prune_gate_by_capacity import prune_gate_by_capacity
from oarlock._random_routing import random_routing
from oarlock._run_op import run_op
from oarlock._sequence_enumerate import sequence_enumerate
from oarlock._threads import get_num_threads, set_num_threads
from oarlock._values import LoDTensor, VarDesc

__version__ = "0.1.0"

__all__ = [
    "InvalidArgumentError",
    "LoDTensor",
    "NotFoundError",
    "OperatorError",
    "UnimplementedError",
    "VarDesc",
    "assign_pos",
    "concat",
    "concat_grad",
    "concat_p",
    "expand_v2",
    "expand_v2_grad",
    "gather_tree",
    "get_num_threads",
    "infer_concat_p",
    "limit_by_capacity",
    "number_count",
    "prune_gate_by_capacity",
    "random_routing",
    "run_op",
    "sequence_enumerate",
    "set_num_threads",
]
