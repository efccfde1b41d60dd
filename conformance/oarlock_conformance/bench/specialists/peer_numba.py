"""numba's loops, compiled before they are timed. Each takes a workload's arguments as they come."""

from functools import partial
from typing import Any

import numba
import numpy as np

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args, Call, Prepare, timed
from oarlock_conformance.bench.specialists import numba_loops as loops

VERSION = numba.__version__


def as_matrix(x: Any, columns: int = 0) -> Any:
    return x.reshape(-1, columns or x.shape[-1])


def taking(x: Any, index: Any, axis: int = 0) -> Call:
    shape, flat = (*x.shape[:axis], *index.shape, *x.shape[axis + 1 :]), index.ravel()
    if axis == x.ndim - 1:
        take = partial(loops.take_items, as_matrix(x), flat)
    elif axis == 0:
        take = partial(loops.take_rows, x.reshape(len(x), -1), flat)
    else:
        raise NotImplementedError("it has no loop for a middle axis")
    return take if len(shape) == 2 == x.ndim else lambda: take().reshape(shape)


def adding(x: Any, index: Any, rows: Any, axis: int = 0) -> Call:
    if axis or x.ndim != 2:
        raise NotImplementedError("its loop adds rows of a matrix")
    places, terms = index.reshape(-1, 1), as_matrix(rows)
    return lambda: loops.add_rows(np.zeros(x.shape, x.dtype), places, terms)


def adding_at_tuples(x: Any, index: Any, updates: Any) -> Call:
    sizes, terms = x.shape[: index.shape[1]], updates.reshape(len(index), -1)

    def call() -> Any:
        places = np.ravel_multi_index(tuple(index.T), sizes)[:, None] if sizes[1:] else index
        loops.add_rows(as_matrix(result := x.copy(), terms.shape[1]), places, terms)
        return result

    return call


def searching(sign: int, part: int, x: Any, axis: Any) -> Call:
    if np.ravel(axis)[0] != x.ndim - 1:
        raise NotImplementedError("its loop searches rows")
    rows, factor = as_matrix(x), np.float32(sign)
    return lambda: loops.best_of_rows(rows, factor)[part].reshape(x.shape[:-1])


def choosing(condition: Any, x: Any, y: Any) -> Call:
    matrices = [*map(as_matrix, (condition, x, y))]
    return lambda: loops.where(*matrices).reshape(x.shape)


def erasing(x: Any, tokens: list[int]) -> Call:
    arguments = x[0].ravel(), x[1][0], np.array(tokens)
    return lambda: loops.sequence_erase(*arguments)[0][:, None]


def text_features(x: Any, tokens: list[int], window: int, table: Any) -> Call:
    ids, stops = x[0].ravel(), np.array(tokens)

    def call() -> Any:
        kept, offsets = loops.sequence_erase(ids, x[1][0], stops)
        grams = loops.sequence_enumerate(kept, offsets, window, 0)
        return loops.sum_bags(loops.hash_rows(grams, 2, len(table))[..., 0], offsets, table)

    return call


def expert_dispatch(x: Any, scores: Any, choices: int, capacity: Any) -> Any:
    gate = loops.prune_gate(loops.topk(scores, choices)[1], capacity)
    cum_count = loops.number_count(gate, len(capacity)).cumsum()
    tokens = loops.assign_pos(gate, cum_count, cum_count[-1:]) // choices
    return loops.add_rows(np.zeros(x.shape, x.dtype), tokens[:, None], loops.take_rows(x, tokens))


def training_step(ids: Any, table: Any, targets: Any) -> Any:
    offsets = np.arange(0, ids.size + 1, ids.shape[1])
    error = loops.sum_bags(ids.reshape(-1, 1), offsets, table) - targets
    return loops.add_rows(np.zeros(table.shape, table.dtype), ids, error)


def detection(scores: Any, boxes: Any, limit: Any) -> Any:
    kept = loops.rows_above(scores, limit[()])
    best = loops.best_of_rows(loops.take_rows(scores, kept), np.float32(1))
    return [loops.take_rows(boxes, kept), *best]


WAYS: dict[str, Prepare] = {
    "gather_tree": timed(loops.gather_tree),
    "assign_pos": timed(loops.assign_pos),
    "number_count": timed(loops.number_count),
    "prune_gate_by_capacity": lambda gate, quotas, *_: partial(loops.prune_gate, gate, quotas),
    "sequence_enumerate": lambda x, *rest: partial(
        loops.sequence_enumerate, x[0].ravel(), x[1][0], *rest
    ),
    "sequence_erase": erasing,
    "hash": timed(loops.hash_rows),
    "gather": taking,
    "index_select": taking,
    "embedding": lambda ids, weight: taking(weight, ids),
    "fused_embedding_seq_pool": lambda ids, weight: partial(
        loops.sum_bags, ids[0], ids[1][0], weight
    ),
    "scatter": lambda x, *rest: lambda: loops.put_rows(x.copy(), *rest),
    "scatter_nd_add": adding_at_tuples,
    "gather_grad": adding,
    "index_select_grad": adding,
    "embedding_grad": lambda ids, weight, out_grad: adding(weight, ids, out_grad),
    "index_sample": timed(loops.take_along_rows),
    "take_along_axis": lambda x, index, _: partial(loops.take_along_rows, x, index),
    "put_along_axis": lambda x, index, value, _: (
        lambda: loops.put_along_rows(x.copy(), index, value, False)
    ),
    "take_along_axis_grad": lambda x, index, out_grad, _: (
        lambda: loops.put_along_rows(np.zeros(x.shape, x.dtype), index, out_grad, True)
    ),
    "where": choosing,
    "masked_select": lambda x, mask: partial(loops.masked_select, x, mask, mask.mean() < 0.03),
    "nonzero": lambda mask: partial(loops.nonzero, mask, mask.mean() < 0.03),
    "topk": timed(loops.topk),
    "max": partial(searching, 1, 0),
    "min": partial(searching, -1, 0),
    "argmax": partial(searching, 1, 1),
    "argmin": partial(searching, -1, 1),
    "text_features": text_features,
    "expert_dispatch": timed(expert_dispatch),
    "training_step": timed(training_step),
    "detection": timed(detection),
}


def ways(op: str) -> list[str]:
    return ["loop"] * (op in WAYS)


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    call = WAYS[op](*args.values())
    call()  # compiles it
    return Contender(f"numba {way}", "specialist", call)
