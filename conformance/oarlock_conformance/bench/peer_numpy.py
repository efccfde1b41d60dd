"""The best NumPy idioms that we could write. They check nothing, and are for racing only."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from oarlock_conformance.bench.contenders import Contender, function_of
from oarlock_conformance.bench.workloads import Args

VERSION = np.__version__


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    threadpool_limits(threads, "blas")
    calls: dict[str, Callable[[], Any]]
    if op == "expand_v2":
        calls = _expansions(**args)
    elif op == "expand_v2_grad":
        calls = _reductions(**args)
    elif op == "concat":
        calls = {"concatenate": partial(np.concatenate, *args.values())}
    elif op == "concat_grad":
        calls = {"idiom: slices": _slicing(**args)}
    else:
        idioms = {"idiom": function_of(sys.modules[__name__], op), **VARIANTS.get(op, {})}
        calls = {label: partial(idiom, *args.values()) for label, idiom in idioms.items()}
    for label, call in calls.items():
        yield Contender(f"numpy {label}", "peer", call)


def gather_tree(ids: Any, parents: Any, add_first: bool = False) -> Any:
    steps, batches, width = ids.shape
    columns = np.arange(batches * width)
    starts = columns - columns % width
    rows, links = ids.reshape(steps, -1), parents.reshape(steps, -1)
    links = links + starts if add_first else links
    out = np.empty_like(rows)
    for row, link, target in zip(rows[::-1], links[::-1], out[::-1]):
        row.take(columns, None, target, "clip")
        columns = link[columns] if add_first else link[columns] + starts
    return out.reshape(ids.shape)


def sequence_enumerate(x: Any, window: int, pad: int, by_column: bool = False) -> Any:
    ids, (offsets,) = x[0][:, 0], x[1]
    if by_column:
        out = np.empty((len(ids), window), ids.dtype)
        for column in range(window):
            out[: len(ids) - column, column] = ids[column:]
    else:
        padded = np.empty(len(ids) + window, ids.dtype)
        padded[: len(ids)] = ids
        out = np.ndarray((len(ids), window), ids.dtype, padded.data, 0, padded.strides * 2).copy()
    ends = offsets[1:]
    for left in range(1, window):  # no workload has a sequence shorter than its window
        out[ends - left, left:] = pad
    return out


def assign_pos(x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    """A stable sort of narrow keys is a radix sort. A dropped slot's -1 wraps, and comes last."""
    return x.astype(np.uint8).argsort(None, "stable")[: eff_num_len[0]]


def number_count(numbers: Any, upper_range: int) -> Any:
    try:
        return np.bincount(numbers.ravel(), None, upper_range)
    except ValueError:  # some slots are dropped
        return np.bincount(numbers.ravel() + 1, None, upper_range + 1)[1:]


def limit_by_capacity(expert_count: Any, capacity: Any, n_worker: int) -> Any:
    if n_worker == 1:
        return np.minimum(expert_count, capacity)
    served = np.minimum(expert_count.cumsum(0), capacity)
    served[1:] -= served[:-1]
    return served


def prune_gate_by_capacity(gate_idx: Any, expert_count: Any, n_expert: int, _: int) -> Any:
    order = gate_idx.astype(np.uint8).argsort(None, "stable")
    counts = number_count(gate_idx, n_expert)
    excess = np.maximum(counts - expert_count, 0)
    late = (counts.cumsum() - excess.cumsum()).repeat(excess)  # each group's tail, in `order`
    out = gate_idx.copy()
    out.ravel()[order[late + np.arange(len(late))]] = -1
    return out


def random_routing(topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    out = topk_idx.copy()
    out[:, 1] |= -(2 * topk_value[:, 1] < prob).view(np.int8)
    return out


def broadcast_axis(small: Any, large: Any) -> int:
    """The one axis that a workload broadcasts."""
    (axis,) = [axis for axis, (a, b) in enumerate(zip(small, large)) if a != b]
    return axis


def _expansions(x: Any, shape: list[int]) -> dict[str, Callable[[], Any]]:
    def assign() -> Any:
        out = np.empty(shape, x.dtype)
        out[...] = x
        return out

    axis = broadcast_axis(x.shape, shape)
    return {"repeat": partial(x.repeat, shape[axis], axis), "idiom: assign": assign}


def _reductions(x: Any, out_grad: Any) -> dict[str, Callable[[], Any]]:
    axis, shape = broadcast_axis(x.shape, out_grad.shape), x.shape
    cube = out_grad.reshape(math.prod(shape[:axis]), out_grad.shape[axis], -1)
    ones = np.ones(cube.shape[1], x.dtype)
    left, right = (cube[:, :, 0], ones) if cube.shape[2] == 1 else (ones, cube)
    return {
        "sum": partial(np.add.reduce, out_grad, axis, None, None, True),
        "einsum": lambda: np.einsum("ijk->ik", cube).reshape(shape),
        "matmul": lambda: (left @ right).reshape(shape),
    }


def _slicing(xs: list[Any], out_grad: Any, axis: int) -> Callable[[], Any]:
    bounds = pairwise(accumulate((x.shape[axis] for x in xs), initial=0))
    cuts = [(*[slice(None)] * axis, slice(start, end)) for start, end in bounds]
    return lambda: [out_grad[cut].copy() for cut in cuts]


VARIANTS: dict[str, dict[str, Any]] = {
    "gather_tree": {"idiom: flat parents": partial(gather_tree, add_first=True)},
    "sequence_enumerate": {"idiom: by column": partial(sequence_enumerate, by_column=True)},
}
