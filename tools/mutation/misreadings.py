"""Mistakes that belong to one operator: wrong conventions, shortcuts, and checking too much."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.worker.wire import Tensor

Function = Callable[..., Any]


def _refusing(function: Function, when: Function) -> Function:
    """Checks too much."""

    def port(**args: Any) -> Any:
        result = function(**args)
        if when(**args):
            raise ValueError("refused")
        return result

    return port


def _shortcut(function: Function, when: Function, result: Function) -> Function:
    """Returns early when there seems to be nothing to do."""
    return lambda **args: result(**args) if when(**args) else function(**args)


def _to_end_token(token: int, ids: Tensor, parents: Tensor) -> Tensor:
    result = oarlock.gather_tree(ids, parents)
    return np.where((result == token).cumsum(0) > 0, token, result).astype(result.dtype)


def _own_parents(ids: Tensor, parents: Tensor) -> Tensor:
    result = oarlock.gather_tree(ids, parents)
    result[:-1] = np.take_along_axis(ids[:-1], parents[1:] % ids.shape[2], 2)
    return result


def _left_aligned(x: Tensor, shape: Any) -> Tensor:
    return expand(x.reshape(x.shape + (1,) * (len(shape) - x.ndim)) if x.ndim else x, shape)


def _tiled(x: Tensor, shape: Any) -> Tensor:
    if isinstance(shape, list) and len(shape) == x.ndim and x.size:
        for axis, size in enumerate(shape):
            if isinstance(size, int) and x.shape[axis] > 1 and size > 0 == size % x.shape[axis]:
                x = np.concatenate([x] * (size // x.shape[axis]), axis)
    return expand(x, shape)


def _windows(
    x: Any, win_size: int, pad_value: int = 0, level: Function = lambda lod: lod[0]
) -> Any:
    windows(x, win_size, pad_value)
    return windows((x[0], [level(x[1])]), win_size, pad_value).data, x[1]


def _summed_in_own_dtype(x: Tensor, out_grad: Tensor) -> Tensor:
    result = oarlock.expand_v2_grad(x, out_grad)
    if result.size == 1 and out_grad.size:
        result[...] = np.add.accumulate(out_grad.ravel(), dtype=result.dtype)[-1]
    return result


gather, expand, windows = oarlock.gather_tree, oarlock.expand_v2, oarlock.sequence_enumerate
concat: Function = oarlock.concat
infer: Function = oarlock.infer_concat_p
assign: Function = oarlock.assign_pos
count, limit, prune = (
    oarlock.number_count,
    oarlock.limit_by_capacity,
    oarlock.prune_gate_by_capacity,
)

MISREADINGS: list[tuple[str, str, Function]] = [
    *(("gather_tree", f"{n} ends a sequence", partial(_to_end_token, n)) for n in (-1, 0, 1, 2)),
    ("gather_tree", "reads each beam's own parent", _own_parents),
    (
        "gather_tree",
        "checks the parents of step 0",
        _refusing(gather, lambda ids, parents: (parents[0] >= ids.shape[2]).any()),
    ),
    (
        "gather_tree",
        "checks unreached parents",
        _refusing(gather, lambda ids, parents: (parents[1:] >= ids.shape[2]).any()),
    ),
    (
        "gather_tree",
        "refuses any negative parent",
        _refusing(gather, lambda ids, parents: (parents[1:] < 0).any()),
    ),
    (
        "gather_tree",
        "refuses negative ids",
        _refusing(gather, lambda ids, parents: (ids < 0).any()),
    ),
    (
        "gather_tree",
        "wraps negative parents",
        lambda ids, parents: gather(
            ids,
            np.where(parents == -1, ids.shape[-1:] and ids.shape[-1] - 1, parents).astype(
                parents.dtype
            ),
        ),
    ),
    (
        "gather_tree",
        "shortcut for one beam",
        _shortcut(
            gather,
            lambda ids, parents: ids.shape[2:] == (1,) and ids.shape == parents.shape,
            lambda ids, parents: ids,
        ),
    ),
    (
        "gather_tree",
        "parents of batch 0 for all",
        lambda ids, parents: (
            gather(ids, parents),
            gather(ids, parents[:, :1].repeat(ids.shape[1], 1)),
        )[1],
    ),
    ("expand_v2", "aligned from the left", _left_aligned),
    ("expand_v2", "tiles a multiple", _tiled),
    (
        "expand_v2",
        "shortcut for an empty shape",
        _shortcut(
            expand,
            lambda x, shape: isinstance(shape, list) and not shape and x.ndim,
            lambda x, shape: x,
        ),
    ),
    (
        "expand_v2",
        "shortcut for as many elements",
        lambda x, shape: x if expand(x, shape).size == x.size > 0 else expand(x, shape),
    ),
    (
        "expand_v2",
        "shortcut for empty input",
        _shortcut(expand, lambda x, shape: x.size == 0, lambda x, shape: x),
    ),
    (
        "expand_v2",
        "adds x to zeros",
        lambda x, shape: (lambda y: y + np.zeros_like(y))(expand(x, shape)),
    ),
    (
        "expand_v2",
        "any negative size keeps",
        lambda x, shape: expand(
            x,
            [-1 if isinstance(n, int) and n < 0 else n for n in shape]
            if isinstance(shape, list)
            else shape,
        ),
    ),
    (
        "expand_v2",
        "0 keeps a size",
        lambda x, shape: expand(
            x,
            [-1 if isinstance(n, int) and n == 0 else n for n in shape]
            if isinstance(shape, list)
            else shape,
        ),
    ),
    (
        "expand_v2",
        "refuses two of -1",
        _refusing(expand, lambda x, shape: sum(np.all(n == -1) for n in shape) > 1),
    ),
    (
        "expand_v2",
        "refuses -1 beside new axes",
        _refusing(
            expand, lambda x, shape: len(shape) > x.ndim and any(np.all(n == -1) for n in shape)
        ),
    ),
    ("expand_v2", "refuses rank 6", _refusing(expand, lambda x, shape: len(shape) > 5)),
    ("expand_v2", "refuses empty input", _refusing(expand, lambda x, shape: x.size == 0)),
    ("sequence_enumerate", "uses the last level", partial(_windows, level=lambda lod: lod[-1])),
    (
        "sequence_enumerate",
        "ignores the boundaries",
        partial(_windows, level=lambda lod: [0, lod[0][-1]]),
    ),
    (
        "sequence_enumerate",
        "keeps only level 0",
        lambda x, **attrs: (windows(x, **attrs).data, x[1][:1]),
    ),
    (
        "sequence_enumerate",
        "drops empty sequences",
        lambda x, **attrs: (windows(x, **attrs).data, [sorted(set(x[1][0])), *x[1][1:]]),
    ),
    (
        "sequence_enumerate",
        "pads with a repeated byte",
        lambda x, win_size, pad_value=0: (
            windows(x, win_size, pad_value),
            windows(
                x,
                win_size,
                int(np.full(4, pad_value & 255, "u1").view("i4")[0])
                if abs(pad_value) > 127
                else pad_value,
            ),
        )[1],
    ),
    (
        "sequence_enumerate",
        "refuses a window past a sequence",
        _refusing(windows, lambda x, win_size, **_: win_size > x[1][0][-1] > 0),
    ),
    (
        "sequence_enumerate",
        "refuses a negative pad",
        _refusing(windows, lambda x, win_size, pad_value=0: pad_value < 0),
    ),
    (
        "sequence_enumerate",
        "shortcut for no rows",
        _shortcut(
            windows,
            lambda x, **_: x[0].shape == (0, 1),
            lambda x, win_size, **_: (np.empty((0, win_size), x[0].dtype), x[1]),
        ),
    ),
    (
        "concat",
        "shortcut for one input",
        _shortcut(concat, lambda xs, **_: len(xs) == 1, lambda xs, **_: xs[0]),
    ),
    (
        "concat",
        "casts to the first dtype",
        lambda xs, axis=0: concat([x.astype(xs[0].dtype) for x in xs], axis),
    ),
    (
        "concat",
        "skips empty inputs",
        lambda xs, axis=0: concat([x for x in xs if x.size] or xs[:1], axis),
    ),
    ("concat", "takes 256 inputs at most", lambda xs, axis=0: concat(xs[:256], axis)),
    (
        "concat",
        "wraps the axis",
        lambda xs, axis=0: concat(xs, axis % xs[0].ndim if xs and xs[0].ndim else axis),
    ),
    ("concat", "refuses a negative axis", _refusing(concat, lambda xs, axis=0: axis < 0)),
    (
        "concat",
        "refuses empty inputs",
        _refusing(concat, lambda xs, **_: any(x.size == 0 for x in xs)),
    ),
    (
        "concat_p",
        "shortcut for one input",
        _shortcut(infer, lambda xs, axis: len(xs) == 1, lambda xs, axis: xs[0]),
    ),
    (
        "concat_p",
        "compares only two inputs",
        lambda xs, axis: infer(
            [
                *xs[:2],
                *[
                    ((*xs[0][0][:axis], x[0][axis], *xs[0][0][axis + 1 :]), *xs[0][1:])
                    for x in xs[2:]
                ],
            ],
            axis,
        ),
    ),
    (
        "concat_p",
        "forgets the variable type",
        lambda xs, axis: infer(xs, axis)._replace(var_type="lod_tensor"),
    ),
    ("concat_p", "refuses unknown sizes", _refusing(infer, lambda xs, axis: -1 in xs[0][0])),
    (
        "assign_pos",
        "gives tokens, not slots",
        lambda x, **rest: assign(x, **rest) // (x.shape[-1] if x.ndim > 1 else 1),
    ),
    ("assign_pos", "numbers only the kept slots", lambda x, **rest: assign(x[x >= 0], **rest)),
    (
        "assign_pos",
        "gives the inverse",
        lambda **args: np.sort(assign(**args))[assign(**args).argsort()],
    ),
    ("assign_pos", "drops only -1", _refusing(assign, lambda x, **_: (x < -1).any())),
    (
        "assign_pos",
        "takes int32",
        lambda x, cum_count, eff_num_len: assign(
            *[
                t.astype("int64") if x.dtype == cum_count.dtype == "int32" else t
                for t in (x, cum_count)
            ],
            eff_num_len,
        ),
    ),
    (
        "assign_pos",
        "refuses an idle expert",
        _refusing(assign, lambda cum_count, **_: (np.diff(cum_count) == 0).any()),
    ),
    (
        "number_count",
        "clips to the range",
        lambda numbers, upper_range: count(
            numbers.clip(None, upper_range - 1) if numbers.dtype == "int64" else numbers,
            upper_range,
        ),
    ),
    (
        "number_count",
        "refuses what it should skip",
        _refusing(count, lambda numbers, upper_range: (numbers >= upper_range).any()),
    ),
    (
        "limit_by_capacity",
        "limits each worker alone",
        lambda expert_count, capacity, n_worker: (
            limit(expert_count, capacity, n_worker),
            np.minimum(expert_count, np.resize(capacity, expert_count.shape)),
        )[1],
    ),
    (
        "prune_gate_by_capacity",
        "keeps one slot too many",
        lambda expert_count, **rest: prune(
            expert_count=np.where(
                (expert_count > 0) & (expert_count < 999), expert_count + 1, expert_count
            ),
            **rest,
        ),
    ),
    (
        "prune_gate_by_capacity",
        "refuses other workers' experts",
        _refusing(prune, lambda gate_idx, n_expert, **_: (gate_idx >= n_expert).any()),
    ),
    ("expand_v2_grad", "sums in its own dtype", _summed_in_own_dtype),
    (
        "expand_v2_grad",
        "sums from the left",
        lambda x, out_grad: oarlock.expand_v2_grad(
            x.reshape(x.shape + (1,) * (out_grad.ndim - x.ndim)), out_grad
        ).reshape(x.shape),
    ),
]
