"""torch's functions, and idioms where it has none. They are for racing only."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from oarlock_conformance.bench.contenders import Contender, function_of
from oarlock_conformance.bench.peer_numpy import broadcast_axis
from oarlock_conformance.bench.workloads import Args

VERSION = torch.__version__


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    torch.set_num_threads(threads)
    values = [_as_torch(value) for value in args.values()]
    if op == "expand_v2":
        yield Contender("torch expand", "peer", partial(torch.expand_copy, *values))
    elif op == "concat":
        yield Contender("torch cat", "peer", partial(torch.cat, *values))
    elif op == "concat_grad":
        xs, grad, axis = values
        sizes = [x.shape[axis] for x in xs]
        yield Contender(
            "torch split", "peer", partial(torch.split_with_sizes_copy, grad, sizes, axis)
        )
    elif op == "expand_v2_grad":
        x, grad = values
        yield Contender(
            "torch sum", "peer", partial(grad.sum, broadcast_axis(x.shape, grad.shape), True)
        )
    else:
        yield Contender(
            "torch idiom", "peer", partial(function_of(sys.modules[__name__], op), *values)
        )


def gather_tree(ids: Any, parents: Any) -> Any:
    out, columns = torch.empty_like(ids), torch.arange(ids.shape[2]).expand(ids.shape[1:])
    for row, link, target in reversed([*zip(ids, parents, out)]):
        torch.gather(row, 1, columns, out=target)
        columns = link.gather(1, columns)
    return out


def sequence_enumerate(x: Any, window: int, pad: int) -> Any:
    out = torch.constant_pad_nd(x[0][:, 0], (0, window - 1)).unfold(0, window, 1).contiguous()
    for left in range(1, window):
        out[x[1][0][1:] - left, left:] = pad
    return out


def assign_pos(x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    return x.view(-1).to(torch.uint8).argsort(stable=True)[: eff_num_len[0]]


def number_count(numbers: Any, upper_range: int) -> Any:
    return torch.bincount(numbers.view(-1) + 1, None, upper_range + 1)[1:]


def limit_by_capacity(expert_count: Any, capacity: Any, n_worker: int) -> Any:
    if n_worker == 1:
        return torch.minimum(expert_count, capacity)
    served = torch.minimum(expert_count.cumsum(0), capacity)
    return torch.cat([served[:1], served.diff(dim=0)])


def prune_gate_by_capacity(gate_idx: Any, expert_count: Any, n_expert: int, _: int) -> Any:
    order = gate_idx.view(-1).to(torch.uint8).argsort(stable=True)
    counts = number_count(gate_idx, n_expert)
    excess = (counts - expert_count).clamp_min(0)
    late = (counts.cumsum(0) - excess.cumsum(0)).repeat_interleave(excess)
    dropped = order[late + torch.arange(len(late))]
    return gate_idx.view(-1).index_fill(0, dropped, -1).view(gate_idx.shape)


def random_routing(topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    out = topk_idx.clone()
    out[:, 1].masked_fill_(2 * topk_value[:, 1] < prob, -1)
    return out


def _as_torch(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_torch(entry) for entry in value]
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value
