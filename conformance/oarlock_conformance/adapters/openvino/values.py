"""OpenVINO's nearest nodes to the operators that make, compare, arrange and search."""

from __future__ import annotations

from typing import Any

from oarlock_conformance.adapters.openvino import models
from oarlock_conformance.adapters.openvino.models import FedModel, element_type, ops
from oarlock_conformance.adapters.openvino.nodes import model_of_node, runs
from oarlock_conformance.adapters.sizes import (
    as_ints,
    as_number,
    as_scalars,
    border_pairs,
)
from oarlock_conformance.worker.wire import dtype_named


@runs
def equal(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.equal, x, y)


@runs
def not_equal(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.not_equal, x, y)


@runs
def less_than(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.less, x, y)


@runs
def less_equal(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.less_equal, x, y)


@runs
def greater_than(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.greater, x, y)


@runs
def greater_equal(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.greater_equal, x, y)


@runs
def logical_and(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.logical_and, x, y)


@runs
def logical_or(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.logical_or, x, y)


@runs
def logical_xor(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.logical_xor, x, y)


@runs
def bitwise_and(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.bitwise_and, x, y)


@runs
def bitwise_or(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.bitwise_or, x, y)


@runs
def bitwise_xor(x: Any, y: Any) -> FedModel:
    return model_of_node(ops.bitwise_xor, x, y)


@runs
def logical_not(x: Any) -> FedModel:
    return model_of_node(ops.logical_not, x)


@runs
def bitwise_not(x: Any) -> FedModel:
    return model_of_node(ops.bitwise_not, x)


@runs
def isnan(x: Any) -> FedModel:
    return model_of_node(ops.is_nan, x)


@runs
def where(condition: Any, x: Any, y: Any) -> FedModel:
    return model_of_node(ops.select, condition, x, y)


@runs
def cast(x: Any, dtype: str) -> FedModel:
    wanted = element_type(dtype_named(dtype))
    return model_of_node(lambda given: ops.convert(given, wanted), x)


@runs
def pad(x: Any, paddings: Any, pad_value: Any = 0.0) -> FedModel:
    before, after = ([pair[side] for pair in border_pairs(paddings)] for side in (0, 1))
    return model_of_node(
        lambda *inputs: ops.pad(*inputs[:3], "constant", inputs[3]),
        x,
        before,
        after,
        *as_scalars([pad_value], x.dtype.name),
    )


@runs
def max(x: Any, axis: Any = (), keepdim: bool = False) -> FedModel:
    return model_of_node(
        lambda *inputs: ops.reduce_max(*inputs, keepdim), x, as_ints(axis) or [*range(x.ndim)]
    )


@runs
def min(x: Any, axis: Any = (), keepdim: bool = False) -> FedModel:
    return model_of_node(
        lambda *inputs: ops.reduce_min(*inputs, keepdim), x, as_ints(axis) or [*range(x.ndim)]
    )


@runs
def any(x: Any, axis: Any = (), keepdim: bool = False) -> FedModel:
    return model_of_node(
        lambda *inputs: ops.reduce_logical_or(*inputs, keepdim),
        x,
        as_ints(axis) or [*range(x.ndim)],
    )


@runs
def all(x: Any, axis: Any = (), keepdim: bool = False) -> FedModel:
    return model_of_node(
        lambda *inputs: ops.reduce_logical_and(*inputs, keepdim),
        x,
        as_ints(axis) or [*range(x.ndim)],
    )


def topk(x: Any, k: Any, axis: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    mode, order = "max" if largest else "min", "value" if sorted else "none"
    return models.run(
        *model_of_node(lambda *inputs: ops.topk(*inputs, axis, mode, order, "i64"), x, as_number(k))
    )
