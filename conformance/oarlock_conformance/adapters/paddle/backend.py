"""PaddlePaddle 2.6 to 3.3. `paddle:gpu:0`, or a plug-in's name, runs it on that device."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import paddle
from paddle.base import core

from oarlock_conformance.adapters.errors import DeviceError
from oarlock_conformance.adapters.paddle import (
    arranging,
    device,
    gradients,
    graph,
    itemwise,
    making,
    ragged,
    routing,
    rows,
    searches,
    shapes,
    slices,
    writes,
)
from oarlock_conformance.adapters.paddle.errors import PaddleRefusalError, translated
from oarlock_conformance.adapters.paddle.routes import (
    Recipe,
    Recipes,
    Route,
    lacking_operator,
    require_operator,
)
from oarlock_conformance.adapters.paddle.saved import SavedModel
from oarlock_conformance.adapters.paddle.slots import Node, op_of
from oarlock_conformance.adapters.paddle.spelling import Spelling
from oarlock_conformance.adapters.paddle.tensors import dtype_name
from oarlock_conformance.worker.load import RECORDS

__version__ = paddle.__version__
PROFILE, EARLIER_PROFILE = graph.PROFILE, graph.EARLIER_PROFILE
REFUSALS = (PaddleRefusalError, DeviceError)
OARLOCK_FORMS: list[str] = []
VAR_TYPES = {
    "lod_tensor": "LOD_TENSOR",
    "selected_rows": "SELECTED_ROWS",
    "lod_tensor_array": "LOD_TENSOR_ARRAY",
}

paddle.set_device("cpu")
paddle.disable_signal_handler()  # so that a crash is reported with its own signal
_route = Route()


def use_device(name: str) -> None:
    device.open_device(name)
    if device.on_device():
        OARLOCK_FORMS.extend(
            ["eager", "pir", "legacy"] if graph.IS_PADDLE_3 else ["eager", "legacy"]
        )


def use_form(name: str) -> None:
    _route.form = name


def __getattr__(op: str) -> Callable[..., Any]:
    if op not in SPELLINGS:
        raise AttributeError(op)
    return partial(_route.call, SPELLINGS[op])


def run_op(type: str, inputs: Any, attrs: Any = None, outputs: Any = None) -> Any:
    op = op_of(type, attrs or {}) or type
    if op in RECORDS and op not in SPELLINGS:
        raise lacking_operator()
    spelling = SPELLINGS.get(op, Spelling(op, run_op))
    spelling.check_node(attrs or {})
    return _route.run_op(spelling, type, inputs, attrs or {}, outputs)


def load_paddle_model(model: str) -> Callable[[dict[str, Any]], Any]:
    with translated():
        saved = SavedModel(model, device.place())

    def run_on(feed: dict[str, Any]) -> Any:
        device.chosen_kernels()
        with translated():
            outputs = saved.run_with_empties(feed)
        return {"outputs": outputs, "kernels": device.kernels_by_place()}

    return run_on


def recipe(call: str, arguments: dict[str, Any], dies_forward: bool = False) -> Any:
    """For a reproducer: the way to the kernel that this call takes, if it takes any."""
    global _route
    route, _route = _route, Recipes(_route.form, dies_forward)
    try:
        if call != infer_concat_p.__name__:
            getattr(sys.modules[__name__], call)(**arguments)
    except Recipe as found:
        return found.args[0]
    finally:
        _route = route
    return {"way": "plain"}


def concat_p(xs: Any, axis: int) -> Any:
    return run_op("concat_p", {"XS": xs}, {"axis": axis}, ["Y"])["Y"]


def infer_concat_p(xs: Any, axis: int) -> Any:
    require_operator(CONCAT_P, {})
    types = {name: getattr(core.VarDesc.VarType, own) for name, own in VAR_TYPES.items()}
    with translated(CONCAT_P), graph.new_graph() as program:
        variables = [
            program.block.create_var(name=f"x{i}", shape=shape, dtype=dtype, type=types[var_type])
            for i, (shape, dtype, var_type) in enumerate(xs)
        ]
        y = program.add(Node("concat_p", {"XS": variables}, {"axis": axis}, {"Y": None}))["Y"]
        return y.shape, dtype_name(y.dtype), next(name for name in types if types[name] == y.type)


CONCAT_P = Spelling(
    "concat_p",
    concat_p,
    rules={
        "directly": "not_executable",
        "The type of": "same_var_type",
        "datatype": "same_dtype",
        "dimensions of": "same_rank",
        "at dimension": "same_dims",
    },
)
SPELLINGS = {"concat_p": CONCAT_P} | {
    value.op: value
    for module in (
        arranging,
        gradients,
        itemwise,
        making,
        ragged,
        routing,
        rows,
        searches,
        shapes,
        slices,
        writes,
    )
    for value in vars(module).values()
    if isinstance(value, Spelling)
}
